"""The staff's pages with many tabs, on a phone, and on a bad link."""

import io

from PIL import Image
from playwright.sync_api import expect

from table_controller.contract.inputs import Broker
from table_controller.words import say
from tests.support.broker import wait_until
from tests.support.pages import press, sign_in, void_with
from tests.support.screens import PHONE_VIEWPORT, PLAYER_WINS, client_of


def test_twenty_tabs_of_one_server_all_follow_their_tables(studio):
    url = studio.start_floor()
    tables = [studio.bare_table({"table.id": f"t{number}"}) for number in range(7)]
    paths = ["/"] * 6 + [f"/tables/t{number % 7}/scoreboard" for number in range(14)]
    tabs = [studio.open(url + path) for path in paths]
    for table in tables:
        table.play(PLAYER_WINS)
    for tab in tabs:
        expect(tab.locator("[data-card='9S']").first).to_be_attached()
    expect(studio.open(f"{url}/report").locator("#totals")).to_be_visible()


def test_a_page_follows_its_table_where_no_websocket_gets_through(studio):
    table = studio.bare_table()
    page = studio.open("about:blank")
    page.route_web_socket("**", lambda socket: socket.close())
    page.goto(studio.display_of(table))
    table.command("dealer Mia")
    expect(page.locator("#dealer")).to_contain_text("Mia")


def test_another_sites_page_cannot_open_a_stream(studio):
    url = studio.display_of(studio.bare_table())
    upgrade = {"upgrade": "websocket", "connection": "upgrade", "sec-websocket-version": "13"}
    upgrade["sec-websocket-key"] = "A" * 22 + "=="
    with client_of(url) as client:
        for origin, status in ((url, 101), ("http://127.0.0.1:1", 403)):
            with client.stream("GET", "/live", headers=upgrade | {"origin": origin}) as answer:
                assert answer.status_code == status


def test_no_screen_of_a_table_invites_bets_while_its_broker_is_gone(studio):
    table = studio.bare_table()
    url = studio.display_of(table)
    board, dealer = studio.open(f"{url}/scoreboard"), studio.open(url)
    table.command("round")
    expect(board.locator("#phase")).to_have_text(say("phase.betting"))
    table.tell(Broker(False))
    expect(board.locator("#status")).to_have_text(say("notice.unavailable"))
    expect(dealer.locator("#banner div").first).to_have_text(say("dealer.unheard"))
    table.tell(Broker(True))
    expect(board.locator("#phase")).to_have_text(say("phase.betting"))


def test_a_scoreboard_waits_for_a_table_that_the_floor_has_not_heard(studio):
    page = studio.open(f"{studio.start_floor()}/tables/later/scoreboard")
    expect(page.locator("#phase")).to_have_text(say("notice.unavailable"))
    studio.bare_table({"table.id": "later"})
    expect(page.locator("#name")).to_have_text("later")


def test_a_phones_panel_leaves_the_lost_broker_in_view(studio):
    page = studio.open(studio.start_floor())
    page.set_viewport_size(PHONE_VIEWPORT)
    studio.bare_table()
    press(page, "table-1")
    studio.broker.stop()
    page.locator("#troubles p").click()  # which nothing may cover
    expect(page.locator("#panel")).to_be_in_viewport(ratio=0.99)
    page.goto(f"{page.url}?lang=zh-Hans")
    expect(page.locator("#troubles")).to_contain_text("mqtt://127.0.0.1")
    expect(page.locator("#troubles")).not_to_contain_text("broker")


def test_a_round_has_one_void_button_and_its_long_note_is_never_lost(studio):
    studio.start_table({"rounds.result_seconds": 600})
    studio.scanner.scan(*PLAYER_WINS)
    page = studio.open(studio.start_floor())
    press(page, "Sign in")
    sign_in(page)
    press(page, "table-1")
    page.locator("summary", has_text="Player wins").click()
    void, note = page.get_by_role("button", name="Void result"), "ก" * 200
    expect(page.locator("details[open] .events li").first).to_be_visible()
    expect(void).to_have_count(1)
    void.click()
    void_with(page, note + "ก")
    expect(page.locator("dialog input:invalid")).to_have_value(note + "ก")
    page.route("**/command", lambda route: route.abort(), times=1)
    void_with(page, note)
    expect(page.locator(".toast.bad")).to_be_visible()
    void.click()
    press(page, "Confirm: Void result")
    assert studio.wire.wait_event("round.voided")["data"]["note"] == note


def test_the_overlay_is_transparent_has_the_chosen_parts_and_comes_late(studio):
    table = studio.bare_table()
    url = f"{studio.display_of(table)}/scoreboard?theme=transparent&parts=hands,big_road"
    page, heard = studio.open("about:blank"), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda text: heard.append(text)))
    page.clock.install()
    page.goto(f"{url}&delay=2.5")
    expect(page.locator(".hand")).to_have_count(2)
    visible = page.locator("header > :visible, main > :visible")
    assert [each.get_attribute("id") for each in visible.all()] == ["hands", "big_road"]
    assert Image.open(io.BytesIO(page.screenshot(omit_background=True))).getpixel((1, 1))[3] == 0
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 0.5)
    table.play(PLAYER_WINS)
    wait_until(lambda: page.title() and '"winner":"player"' in "".join(heard))
    expect(page.locator("[data-card]")).to_have_count(0)
    wait_until(lambda: page.clock.run_for(900) or page.locator("[data-card]").count() == 4)
    expect(studio.open(f"{url},hnds").get_by_role("alert").first).to_contain_text("hands")
