"""The main path of each page, in the system's Firefox."""

import shutil

import pytest
from marionette_driver.marionette import Marionette

from table_controller.floor.program import Floor
from table_controller.words import say
from tests.support.broker import wait_until
from tests.support.ports import free_port
from tests.support.screens import (
    PASSWORD,
    PLAYER_WINS,
    BareTable,
    access_for_ana,
    serving_display,
    settings_of,
)

# It reaches loopback, and takes everything else to a proxy that is not there.
OFFLINE = {
    "network.proxy.type": 1,
    "network.proxy.socks": "127.0.0.1",
    "network.proxy.socks_port": 1,
}
OFFLINE |= {"network.proxy.socks5_remote_dns": True, "network.proxy.failover_direct": False}
FIND = """
const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].find(
  (node) => node.checkVisibility() && !node.matches(":disabled") && node.textContent.includes(text),
) ?? null;
"""


class Firefox(Marionette):
    def sees(self, selector, text=""):
        wait_until(lambda: self.execute_script(FIND, [selector, text]), f"{selector} {text}")
        return self.execute_script(FIND, [selector, text])

    def presses(self, selector, text=""):
        wait_until(lambda: not self.find_elements("css selector", ".shield"))
        self.sees(selector, text).click()

    def signs_in(self, within, name):
        self.sees(f"{within} [name=name]").send_keys(name)
        self.sees(f"{within} [name=password]").send_keys(PASSWORD)
        self.presses(f"{within} form > button:last-child")


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not installed: run `make test`"
    monkeypatch.setenv("HOME", str(tmp_path))
    options = {"headless": True, "prefs": OFFLINE, "gecko_log": str(tmp_path / "firefox.log")}
    browser = Firefox(bin=program, port=free_port(), **options)
    browser.start_session()
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


@pytest.mark.wording
def test_each_page_does_its_main_job(firefox, casino, tmp_path):
    bare = BareTable({"web.listen": 0, "rounds.confirm": "call"})
    display = casino.enter_context(serving_display(bare))
    firefox.navigate(display.pairing_url)
    firefox.presses("[data-command=round]")
    firefox.sees("#instruction", say("phase.betting"))
    bare.play(PLAYER_WINS)
    for call in ("player 9/2", "banker 7/2"):
        firefox.presses(f"[data-call='{call}']")
    firefox.sees("#instruction", "PLAYER wins")
    firefox.navigate(f"{display.url}/scoreboard?lang=zh-CN")
    firefox.sees("#bead_plate svg", "闲")

    table = casino.table()
    firefox.navigate(casino.url)
    firefox.signs_in("#entrance", "ada")
    firefox.presses(".tile")
    table.open_round()
    firefox.presses("[data-spot=player]")
    firefox.sees("#balance", "995.00")
    table.deal(PLAYER_WINS)
    firefox.sees(".outcome", "10.00")
    firefox.navigate(f"{casino.url}/staff#table:table-1")
    firefox.presses("#session button")
    firefox.signs_in("dialog", "ana")
    firefox.sees(".chat input").send_keys("Good luck")
    firefox.presses(".chat form button")
    firefox.sees(".lines", "Good luck")

    settings = settings_of({"web.floor": 0})
    floor = Floor(settings, casino.broker.url, tmp_path, access=access_for_ana())
    firefox.navigate(casino.enter_context(floor).url)
    firefox.presses(".tile .name")
    firefox.presses("summary", "Player wins")
    firefox.sees("details[open] .events", "Player 9, Banker 7")
    firefox.navigate(f"{floor.url}/report")
    firefox.sees("#totals", "Rounds1")
    firefox.navigate(f"{floor.url}/fleet")
    firefox.sees("h2", "1 table")
