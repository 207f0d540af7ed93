"""The pages in Chromium, at real tables on Mosquitto."""

import re
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from simulators.streaming import Stream
from table_controller.contract.times import parse_time
from tests.support.broker import Cable, wait_until
from tests.support.pages import COUNT_NOTES, MARKUP, hear, press, sign_in
from tests.support.screens import BANKER_WINS, PASSWORD, PLAYER_WINS, TIE, chromium, felt_jpeg

HEAR_VOICE = "window.calls = []; speechSynthesis.speak = (call) => calls.push(call.text);"
DESKTOP = {"viewport": {"width": 1400, "height": 850}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def device(browser, casino):
    """Opens a page on a new device, as this player, seated at this table."""
    contexts, errors = [], []

    def open_page(table="table-1", name="ada", url=None, kind=DESKTOP):
        url, context = url or casino.url, browser.new_context(reduced_motion="reduce", **kind)
        contexts.append(context)
        context.add_init_script(COUNT_NOTES + HEAR_VOICE)
        context.on("weberror", lambda error: errors.append(error.error))
        cookies = casino.cookie_of(name) if name else {}
        context.add_cookies([{"name": k, "value": v, "url": url} for k, v in cookies.items()])
        page = context.new_page()
        page.goto(url)
        if table:
            page.locator(f".tile[data-table={table}]").click()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def spot(within, name):
    return within.locator(f"[data-spot={name}]")


def says(within, status):
    expect(within.locator(".layout > .status span")).to_have_text(status)


def has(page, balance, total_bet):
    expect(page.locator("#balance")).to_have_text(balance)
    expect(page.locator("#total-bet")).to_have_text(total_bet)


def test_bet_double_undo_win_with_commission_rebet_and_push(casino, device):
    table = casino.table(values={"table.name": "Salon", "bets.banker.max": 100})
    page = device(table=None, name=None)
    page.get_by_label("Name").fill("Ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Join as a new player")
    page.get_by_role("button", name="Salon").click()
    press(page, "Sound on")
    round_id = table.open_round()
    says(page, "Please place your bets")
    for name in ("Undo", "Rebet", "Double", "Chip 5000"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_disabled()
    press(page, "Chip 25")
    spot(page, "banker").click()
    spot(page, "tie").click()
    press(page, "Double")
    has(page, "900.00", "100.00")
    press(page, "Undo")
    press(page, "Undo")
    press(page, "Double")
    has(page, "950.00", "50.00")
    press(page, "Chip 100")
    spot(page, "banker").click()
    expect(page.locator(".hint")).to_contain_text("over the maximum of 100")
    casino.player("bob").bet(round_id, {"player": "150"})
    expect(spot(page, "player").locator(".crowd")).to_have_text("75%1501")

    table.close_bets()
    says(page, "Bets closed")
    expect(page.locator(".spot:enabled")).to_have_count(0)
    says(page, "Bets accepted")
    table.deal(BANKER_WINS)
    expect(page.locator(".outcome")).to_have_text("You win 97.50")
    expect(page.locator(".subtitle")).to_have_text("Banker wins")
    lit = page.locator(".spot.won b")
    expect(lit).to_have_text(["Either Pair", "Banker Bonus", "Banker", "Banker Pair"])
    has(page, "1,047.50", "0.00")
    assert page.evaluate("calls")[-2:] == ["No more bets", "Banker wins"]
    hear(page)

    table.open_round()
    press(page, "Rebet")
    has(page, "997.50", "50.00")
    expect(page.get_by_role("button", name="Double")).to_be_enabled()
    table.deal(TIE)
    expect(page.locator(".outcome")).to_have_text("Push: 50.00 returned")
    has(page, "1,047.50", "0.00")

    press(page, "Bead Plate")
    expect(page.locator(".bead_plate .on-bead")).to_have_text(["8", "7"])
    page.get_by_role("button", name="Ask Player").click()
    expect(page.locator(".big_road .asked")).to_have_count(1)
    press(page, "Small Road")
    assert page.locator(".small_road").bounding_box()["height"] > 100
    press(page, "History")
    page.locator("summary", has_text="+47.50").click()
    opened = page.locator("details[open]")
    expect(opened).to_contain_text(re.compile(f"Banker wins.*Banker50.0097.50.*{round_id}"))
    expect(opened.locator(".card")).to_have_count(4)
    page.get_by_role("tab", name="Older").click()
    expect(page.locator("#panel")).to_contain_text("no rounds here")


def test_a_bet_at_the_very_close_is_taken_in_time_or_refused(casino, device):
    table = casino.table(values={"rounds.betting_seconds": 3, "rounds.last_bets_seconds": 2})
    page = device()
    says(page, "Next round soon")
    wait_until(lambda: casino.play.visit(knows_the_clock))
    page.evaluate("""() => {
      const spot = document.querySelector("[data-spot=player]");
      setInterval(() => spot.click(), 120);
    }""")
    table.command("round")
    says(page, "Last bets")
    closes_at = table.state["closes_at"]
    # This one left the page in time, and reaches the server when the table has closed.
    held = []
    page.route("**/bet", lambda route: held.append(route))
    page.wait_for_function("() => document.querySelector('[data-spot=player]').disabled")
    wait_until(lambda: table.state["phase"] == "dealing")
    held[0].continue_()
    expect(page.locator(".hint")).to_have_text("Bets are closed.")
    entries = casino.play.visit(lambda own: [*own.ledger.entries("kind = 'stake'")])
    assert entries and all(entry.time < parse_time(closes_at) for entry in entries)
    table.deal(PLAYER_WINS)
    has(page, f"{1000 + 5 * len(entries):,}.00", "0.00")


def knows_the_clock(own):
    with own._book._consumer._presence_of("table-1") as (presence, _):
        return presence and presence.latest_time(time.monotonic())


def test_a_pause_a_cancel_a_void_and_a_lost_table_each_say_so(casino, device):
    table = casino.table()
    page = device()
    table.open_round()
    spot(page, "player").click()
    has(page, "995.00", "5.00")
    table.command("pause")
    says(page, "Game paused")
    expect(page.locator(".notice")).to_contain_text("look into")
    expect(page.locator(".spot:enabled")).to_have_count(0)
    table.command("resume")
    press(page, "Double")
    has(page, "990.00", "10.00")
    table.command("cancel")
    expect(page.locator(".notice")).to_contain_text("Round 1 is cancelled")
    expect(page.locator("#news")).to_contain_text("stakes of 10.00 are returned")
    has(page, "1,000.00", "0.00")

    round_id = table.open_round()
    press(page, "Rebet")
    has(page, "990.00", "10.00")
    table.deal(PLAYER_WINS)
    has(page, "1,010.00", "0.00")
    press(page, "Cashier")
    page.get_by_label("Amount").fill("1,005")
    press(page, "Withdraw")
    has(page, "5.00", "0.00")
    table.command(f"void {round_id}")
    expect(page.locator("#news")).to_contain_text("the 20.00 that it paid is taken back")
    expect(page.locator(".notice")).to_contain_text("Round 2 is void")
    expect(page.locator(".outcome")).to_be_hidden()
    has(page, "-5.00", "0.00")
    expect(page.locator("#chips button:enabled")).to_have_count(0)
    expect(page.locator("#news")).to_contain_text("Round 1 at table-1 was cancelled")
    press(page, "OK")
    expect(page.locator("#news")).to_be_hidden()
    press(page, "Deposit")

    table.open_round()
    spot(page, "tie").click()
    has(page, "995.00", "5.00")
    table.stop()
    says(page, "Table not available")
    expect(spot(page, "tie").locator(".token")).to_have_text("5")
    press(page, "Leave this table")
    expect(page.locator("#waiting")).to_contain_text("5.00 at table-1")
    table.start()
    table.command("cancel")
    has(page, "1,000.00", "0.00")


def test_four_tables_at_once_and_a_second_device(casino, device):
    tables = [casino.table(f"table-{number}") for number in range(1, 5)]
    page = device()
    for table in tables[1:]:
        press(page, "+ Table")
        page.locator(f".tile[data-table={table.id}]").click()
    expect(page.get_by_role("button", name="+ Table")).to_be_disabled()
    seats = [page.locator(f".seat[data-table={table.id}]") for table in tables]
    for table in tables:
        table.command("round")
    for seat in seats:
        expect(seat).to_be_in_viewport(ratio=0.99)
        spot(seat, "player").click()
    has(page, "980.00", "20.00")
    press(page, "Lobby")
    expect(page.locator(".tile .badge")).to_have_text(["Your seat"] * 4)
    press(page, "Return to Game")
    press(seats[3], "Leave this table")

    second = device("table-2")
    expect(seats[1]).to_have_count(0)
    expect(page.locator(".toast")).to_contain_text("another device")
    press(second, "Double")
    page.reload()
    expect(page.locator(".seat")).to_have_count(2)
    stale = casino.player().bet(tables[1].state["round_id"], {"tie": "1"})
    assert "another device" in stale.text
    for table, cards in zip(tables, (PLAYER_WINS, PLAYER_WINS, BANKER_WINS, TIE), strict=True):
        table.deal(cards)
    expect(seats[0].locator(".outcome")).to_have_text("You win 10.00")
    says(seats[2], "Banker wins")
    for each in (page, second):
        has(each, "1,010.00", "0.00")


def test_a_reload_and_a_lost_connection_in_each_phase(casino, device):
    table, cable = casino.table(), casino.enter_context(Cable(casino.port))
    page = device(url=cable.url.replace("mqtt:", "http:"))

    def through_both(status, balance, total_bet, meanwhile=int):
        cable.cut()
        says(page, "Reconnecting…")
        expect(page.locator(".spot:enabled")).to_have_count(0)
        meanwhile()
        cable.mend()
        for act in (int, page.reload):
            act()
            says(page, status)
            has(page, balance, total_bet)

    says(page, "Next round soon")
    through_both("Please place your bets", "1,000.00", "0.00", table.open_round)
    # The server takes this bet and its answer is lost, so the page sends it again.
    page.route("**/bet", lambda route: (route.fetch(), route.abort()), times=1)
    spot(page, "banker").click()
    spot(page, "tie").click()
    has(page, "990.00", "10.00")
    through_both("Please place your bets", "990.00", "10.00", casino.restart)
    press(page, "Undo")
    has(page, "995.00", "5.00")
    table.close_bets()
    through_both("Bets accepted", "995.00", "5.00", lambda: table.scan(*BANKER_WINS[:2]))
    expect(page.locator(".hands [data-card]")).to_have_count(2)
    through_both("Game paused", "995.00", "5.00", lambda: table.command("pause"))
    table.command("resume")
    through_both("Banker wins", "1,004.75", "0.00", lambda: table.scan(*BANKER_WINS[2:]))
    expect(page.locator(".outcome")).to_have_text("You win 9.75")


def test_a_phone_either_way_up_has_the_whole_table_in_view_and_its_settings_hold(casino, device):
    table = casino.table(values={"bets.banker_no_commission.min": 10, "bets.tie.pays": 9})
    page = device(kind=PHONE)
    table.open_round()
    for width, height in ((375, 667), (667, 375)):
        page.set_viewport_size({"width": width, "height": height})
        parts = ".spot, .moves button, .road:not(.tile *), footer b, #chips button, nav :visible"
        for part in [*page.locator(parts).all(), page.locator("#top .play-money")]:
            expect(part).to_be_in_viewport(ratio=0.95)
        assert min(min(each.bounding_box().values()) for each in page.locator(".spot").all()) > 0
    press(page, "Settings")
    page.get_by_label("No Commission").check()
    press(page, "Close")
    spot(page, "banker").tap()
    expect(page.locator(".hint")).to_contain_text("minimum")
    spot(page, "player_bonus").tap()
    has(page, "985.00", "15.00")
    press(page, "Settings")
    expect(page.get_by_label("Extra side bets")).to_be_disabled()
    table.deal(BANKER_WINS)
    has(page, "1,005.00", "0.00")
    page.get_by_label("Extra side bets").uncheck()
    press(page, "Help")
    expect(page.locator("tr[data-bet=tie]")).to_contain_text("9:1")
    table.open_round()
    page.reload()
    expect(spot(page, "banker")).to_contain_text("No commission")
    expect(spot(page, "player_bonus")).to_be_hidden()


def test_video_plays_at_the_chosen_quality_and_gives_way_when_it_stalls(casino, device):
    jpeg = felt_jpeg()
    high, low = (casino.enter_context(closing(Stream(0, 5, lambda: jpeg))) for _ in range(2))
    casino.restart({"video.table-1.high": high.url, "video.table-1.low": low.url})
    casino.table()
    page = device()
    seat = page.locator(".seat")
    expect(seat).to_have_attribute("data-view", "video")
    assert (high.is_watched, low.is_watched) == (True, False)
    press(page, "Classic view")
    expect(seat).to_have_attribute("data-view", "classic")
    expect(page.locator(".video canvas")).to_be_visible()
    press(page, "Classic view")
    press(page, "Settings")
    page.get_by_label("Quality").select_option("Low")
    wait_until(lambda: low.is_watched and not high.is_watched)
    with low.lock:
        expect(seat).to_have_attribute("data-view", "classic")
    expect(seat).to_have_attribute("data-view", "video")
    press(page, "Full screen")
    page.wait_for_function("() => document.fullscreenElement")
    page.keyboard.press("Escape")
    page.wait_for_function("() => !document.fullscreenElement")


def test_staff_answer_delete_and_block_and_all_of_it_stays_text(casino, device):
    casino.table(values={"table.name": MARKUP})
    page, staff = device(), device(table=None, name=None, url=f"{casino.url}/staff")

    def write(within, text):
        within.get_by_label("Message").fill(text)
        press(within, "Send")

    press(page, "Chat")
    write(page, MARKUP)
    press(staff, "Sign in")
    sign_in(staff)
    staff.locator("#rooms a", has_text=MARKUP).click()
    write(staff, "Good luck")
    expect(page.locator(".lines bdi")).to_have_text([MARKUP, "Good luck"])
    expect(page.locator(".lines mark")).to_have_text(["Staff"])
    staff.get_by_role("button", name="Delete").first.click()
    expect(page.locator(".lines bdi")).to_have_text(["Good luck"])

    page.get_by_role("tab", name="Support").click()
    write(page, "Where is my win?")
    staff.locator("#rooms a.unread", has_text="Where").click()
    write(staff, "In History")
    expect(page.locator(".lines bdi")).to_have_text(["Where is my win?", "In History"])
    press(staff, "Block ada")
    write(page, "Why am I blocked?")
    expect(staff.locator(".lines li")).to_have_count(3)
    page.get_by_role("tab", name="Table").click()
    expect(page.get_by_label("Message")).to_be_disabled()
    assert "blocked" in casino.player().send("/chat", room="table:table-1", text="hi").text
    press(staff, "Unblock ada")
    expect(page.get_by_label("Message")).to_be_enabled()
    press(staff, "Sign out ana")
    expect(staff.locator("main")).to_be_hidden()
