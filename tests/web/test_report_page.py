"""The report page in Chromium, with a real broker and floor."""

import csv

import pytest
from playwright.sync_api import expect

from table_controller.contract.times import parse_time
from table_controller.floor.program import Floor
from tests.support.broker import PATIENCE, wait_until
from tests.support.screens import PLAYER_WINS, TIE, BareTable, chromium, client_of, settings_of

MARKUP = "<img src=x onerror=alert(1)>" + "ü" * 150
DAY = "from=2026-10-25T00:00&to=2026-10-26T00:00"

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def floor(tmp_path, broker, heard):
    with (
        Floor(settings_of({"web.floor": 0}), broker.url, tmp_path) as floor,
        client_of(floor.url) as client,
    ):
        for name, time in (("one", "03:10+03:00"), ("two", "03:10+02:00")):
            table = BareTable({"table.id": name}, parse_time(f"2026-10-25 {time}"))
            table.publish_with(heard.publish)
            wait_until(lambda name=name: name in client.get("/report.json").text)
            table.command("dealer Mia")
            table.play(PLAYER_WINS, TIE)
            table.command(f"void 1 {MARKUP}")
        wait_until(lambda: client.get("/report.json").json()["rounds"]["voided"] == 2)
        yield floor


def test_a_manager_reads_the_day_on_a_phone_narrows_it_and_downloads_it(floor):
    with chromium() as browser:
        page = browser.new_page(timezone_id="Europe/Riga", viewport={"width": 390, "height": 844})
        errors = []
        page.on("pageerror", errors.append)
        page.goto(f"{floor.url}/report?{DAY}")
        expect(page.locator("#dealer_rounds td")).to_have_text(
            ["Mia", "4", "2", "0", "2", "0", "193.5"]
        )
        expect(page.locator("#voids [data-label=Note]")).to_have_text([MARKUP] * 2)
        expect(page.locator(".bars.rounds rect")).to_have_count(2)
        page.get_by_text("Chance explains").first.click()
        expect(page.locator("#odds li").first).to_contain_text("Player wins")
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        page.get_by_label("From").fill("2026-10-25T03:00")
        page.get_by_role("button", name="Show").click()
        page.get_by_role("button", name="The second 03:00").click()
        expect(page.locator("#voids [data-label=Table]")).to_have_text(["two"])
        with page.expect_download() as download:
            page.get_by_text("Download CSV").click()
        rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
        assert [(row[2], row[-1]) for row in rows if row[:1] == ["voids"]] == [("two", MARKUP)]

        page.get_by_label("Table").select_option("one")
        page.get_by_role("button", name="Last month").click()
        expect(page.locator("#table_rounds [data-label=Table]")).to_have_text(["one"])
        assert not errors
