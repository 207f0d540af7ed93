"""The pages in Chromium, at real tables on Mosquitto."""

import re
import time
from contextlib import closing

from playwright.sync_api import expect

from simulators.streaming import Stream
from table_controller.contract.times import parse_time
from table_controller.words import say
from tests.support.broker import Cable, wait_until
from tests.support.pages import MARKUP, hear, press
from tests.support.player_pages import PHONE, click, field, has, says, shows, spot
from tests.support.screens import BANKER_WINS, PASSWORD, PLAYER_WINS, TIE, felt_jpeg


def test_bet_double_undo_win_with_commission_rebet_and_push(casino, device):
    table = casino.table(values={"table.name": "Salon", "bets.banker.max": 100})
    page = device(table=None, name=None)
    field(page, "entrance.name").fill("Ada")
    field(page, "entrance.password").fill(PASSWORD)
    press(page, say("play.entrance.join"))
    page.get_by_role("button", name="Salon").click()
    click(page, "muted")
    round_id = table.open_round()
    says(page, "phase.betting")
    for button in ("undo", "rebet", "double", "chip"):
        name = say(f"play.button.{button}", chip=5000)
        expect(page.get_by_role("button", name=name, exact=True)).to_be_disabled()
    click(page, "chip", chip=25)
    spot(page, "banker").click()
    spot(page, "tie").click()
    click(page, "double")
    has(page, "900.00", "100.00")
    click(page, "undo")
    click(page, "undo")
    click(page, "double")
    has(page, "950.00", "50.00")
    click(page, "chip", chip=100)
    spot(page, "banker").click()
    over = {"bet": say("bet.banker"), "amount": 150, "limit": 100}
    shows(page.locator(".hint"), "refusal.over_maximum", **over)
    casino.player("bob").bet(round_id, {"player": "150"})
    share = say("play.spot.share", share=75)
    expect(spot(page, "player").locator(".crowd")).to_have_text(share + "1501")

    table.close_bets()
    says(page, "phase.dealing")
    expect(page.locator(".spot:enabled")).to_have_count(0)
    says(page, "play.status.accepted")
    table.deal(BANKER_WINS)
    expect(page.locator(".outcome")).to_have_text(say("play.seat.win", sum="97.50"))
    expect(page.locator(".subtitle")).to_have_text(say("wins.banker"))
    won = ("either_pair", "banker_bonus", "banker", "banker_pair")
    expect(page.locator(".spot.won b")).to_have_text([say(f"bet.{bet}") for bet in won])
    has(page, "1,047.50", "0.00")
    assert page.evaluate("calls")[-2:] == [say("play.call.closed"), say("wins.banker")]
    hear(page)

    table.open_round()
    click(page, "rebet")
    has(page, "997.50", "50.00")
    expect(page.get_by_role("button", name=say("play.button.double"))).to_be_enabled()
    table.deal(TIE)
    expect(page.locator(".outcome")).to_have_text(say("play.seat.push", sum="50.00"))
    has(page, "1,047.50", "0.00")

    press(page, say("road.bead_plate"))
    expect(page.locator(".bead_plate .on-bead")).to_have_text(["8", "7"])
    page.get_by_role("button", name=say("ask", side="player")).click()
    expect(page.locator(".big_road .asked")).to_have_count(1)
    press(page, say("road.small_road"))
    assert page.locator(".small_road").bounding_box()["height"] > 100
    click(page, "history")
    page.locator("summary", has_text="+47.50").click()
    opened = page.locator("details[open]")
    story = f"{say('wins.banker')}.*{say('bet.banker')}50.0097.50.*{round_id}"
    expect(opened).to_contain_text(re.compile(story))
    expect(opened.locator(".card")).to_have_count(4)
    page.get_by_role("tab", name=say("play.tab.older")).click()
    expect(page.locator("#panel")).to_contain_text(say("play.history.empty"))


def test_a_bet_at_the_very_close_is_taken_in_time_or_refused(casino, device):
    table = casino.table(values={"rounds.betting_seconds": 3, "rounds.last_bets_seconds": 2})
    page = device()
    says(page, "phase.waiting")
    wait_until(lambda: casino.play.visit(knows_the_clock))
    page.evaluate("""() => {
      const spot = document.querySelector("[data-spot=player]");
      setInterval(() => spot.click(), 120);
    }""")
    table.command("round")
    says(page, "phase.last_bets")
    closes_at = table.state["closes_at"]
    # This one left the page in time, and reaches the server when the table has closed.
    held = []
    page.route("**/bet", lambda route: held.append(route))
    page.wait_for_function("() => document.querySelector('[data-spot=player]').disabled")
    wait_until(lambda: table.state["phase"] == "dealing")
    held[0].continue_()
    shows(page.locator(".hint"), "refusal.too_late_to_bet")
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
    notice, news = page.locator(".notice"), page.locator("#news")
    first, second = (say("ended.round", round=number) for number in (1, 2))
    table.command("pause")
    says(page, "play.status.paused")
    shows(notice, "notice.under_review")
    expect(page.locator(".spot:enabled")).to_have_count(0)
    table.command("resume")
    click(page, "double")
    has(page, "990.00", "10.00")
    table.command("cancel")
    shows(notice, "play.seat.cancelled", which=first)
    stakes = {"table": "table-1", "staked": "10.00"}
    shows(news, "play.news.cancelled", which=first, **stakes)
    has(page, "1,000.00", "0.00")

    round_id = table.open_round()
    click(page, "rebet")
    has(page, "990.00", "10.00")
    table.deal(PLAYER_WINS)
    has(page, "1,010.00", "0.00")
    click(page, "cashier")
    field(page, "cashier.amount").fill("1,005")
    press(page, say("play.cashier.button.withdrawal"))
    has(page, "5.00", "0.00")
    table.command(f"void {round_id}")
    shows(news, "play.news.voided_paid", which=second, paid="20.00", **stakes)
    shows(notice, "play.seat.voided", which=second)
    expect(page.locator(".outcome")).to_be_hidden()
    has(page, "-5.00", "0.00")
    expect(page.locator("#chips button:enabled")).to_have_count(0)
    shows(news, "play.news.cancelled", which=first, **stakes)
    click(page, "ok")
    expect(news).to_be_hidden()
    press(page, say("play.cashier.button.deposit"))

    table.open_round()
    spot(page, "tie").click()
    has(page, "995.00", "5.00")
    table.stop()
    says(page, "play.status.unavailable")
    expect(spot(page, "tie").locator(".token")).to_have_text("5")
    click(page, "leave")
    shows(page.locator("#waiting"), "play.wallet.stake_at", sum="5.00", table="table-1")
    table.start()
    table.command("cancel")
    has(page, "1,000.00", "0.00")


def test_four_tables_at_once_and_a_second_device(casino, device):
    tables = [casino.table(f"table-{number}") for number in range(1, 5)]
    page = device()
    for table in tables[1:]:
        click(page, "add")
        page.locator(f".tile[data-table={table.id}]").click()
    expect(page.get_by_role("button", name=say("play.button.add"))).to_be_disabled()
    seats = [page.locator(f".seat[data-table={table.id}]") for table in tables]
    for table in tables:
        table.command("round")
    for seat in seats:
        expect(seat).to_be_in_viewport(ratio=0.99)
        spot(seat, "player").click()
    has(page, "980.00", "20.00")
    click(page, "lobby")
    expect(page.locator(".tile .badge")).to_have_text([say("play.lobby.your_seat")] * 4)
    click(page, "return")
    click(seats[3], "leave")

    second = device("table-2")
    expect(seats[1]).to_have_count(0)
    shows(page.locator(".toast"), "play.seat.taken")
    click(second, "double")
    page.reload()
    expect(page.locator(".seat")).to_have_count(2)
    stale = casino.player().bet(tables[1].state["round_id"], {"tie": "1"})
    assert stale.json()["code"] == "seat_taken"
    for table, cards in zip(tables, (PLAYER_WINS, PLAYER_WINS, BANKER_WINS, TIE), strict=True):
        table.deal(cards)
    expect(seats[0].locator(".outcome")).to_have_text(say("play.seat.win", sum="10.00"))
    says(seats[2], "wins.banker")
    for each in (page, second):
        has(each, "1,010.00", "0.00")


def test_a_reload_and_a_lost_connection_in_each_phase(casino, device):
    table, cable = casino.table(), casino.enter_context(Cable(casino.port))
    page = device(url=cable.url.replace("mqtt:", "http:"))

    def through_both(status, balance, total_bet, meanwhile=int):
        cable.cut()
        says(page, "play.status.reconnecting")
        expect(page.locator(".spot:enabled")).to_have_count(0)
        meanwhile()
        cable.mend()
        for act in (int, page.reload):
            act()
            says(page, status)
            has(page, balance, total_bet)

    says(page, "phase.waiting")
    through_both("phase.betting", "1,000.00", "0.00", table.open_round)
    # The server takes this bet and its answer is lost, so the page sends it again.
    page.route("**/bet", lambda route: (route.fetch(), route.abort()), times=1)
    spot(page, "banker").click()
    spot(page, "tie").click()
    has(page, "990.00", "10.00")
    through_both("phase.betting", "990.00", "10.00", casino.restart)
    click(page, "undo")
    has(page, "995.00", "5.00")
    table.close_bets()
    through_both("play.status.accepted", "995.00", "5.00", lambda: table.scan(*BANKER_WINS[:2]))
    expect(page.locator(".hands [data-card]")).to_have_count(2)
    through_both("play.status.paused", "995.00", "5.00", lambda: table.command("pause"))
    table.command("resume")
    through_both("wins.banker", "1,004.75", "0.00", lambda: table.scan(*BANKER_WINS[2:]))
    expect(page.locator(".outcome")).to_have_text(say("play.seat.win", sum="9.75"))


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
    click(page, "settings")
    field(page, "settings.noCommission").check()
    click(page, "close")
    spot(page, "banker").tap()
    shows(page.locator(".hint"), "play.seat.raised", sum="10.00")
    spot(page, "player_bonus").tap()
    has(page, "985.00", "15.00")
    click(page, "settings")
    expect(field(page, "settings.extraBets")).to_be_disabled()
    table.deal(BANKER_WINS)
    has(page, "1,005.00", "0.00")
    field(page, "settings.extraBets").uncheck()
    click(page, "help")
    expect(page.locator("tr[data-bet=tie]")).to_contain_text(say("terms.odds", gain=9))
    table.open_round()
    page.reload()
    shows(spot(page, "banker"), "terms.odds", gain=1)
    expect(spot(page, "banker")).to_have_attribute("data-bet", "banker_no_commission")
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
    click(page, "view")
    expect(seat).to_have_attribute("data-view", "classic")
    expect(page.locator(".video canvas")).to_be_visible()
    click(page, "view")
    click(page, "settings")
    page.locator("[name=quality]").select_option("low")
    wait_until(lambda: low.is_watched and not high.is_watched)
    with low.lock:
        expect(seat).to_have_attribute("data-view", "classic")
    expect(seat).to_have_attribute("data-view", "video")
    click(page, "screen")
    page.wait_for_function("() => document.fullscreenElement")
    page.keyboard.press("Escape")
    page.wait_for_function("() => !document.fullscreenElement")


OPEN_AND_WRITE = """(link, text) => {
  addEventListener("hashchange", () => {
    document.querySelector(".chat input").value = text;
    document.querySelector(".chat form").requestSubmit();
  }, { once: true });
  link.click();
}"""


def test_staff_answer_delete_and_block_and_all_of_it_stays_text(casino, device):
    casino.table(values={"table.name": MARKUP})
    page, staff = device(), device(table=None, name=None, url=f"{casino.url}/staff")

    def write(within, text):
        field(within, "chat.message").fill(text)
        press(within, say("play.chat.send"))

    click(page, "chat")
    write(page, MARKUP)
    press(staff, say("session.sign_in"))
    staff.locator("dialog [name=name]").fill("ana")
    staff.locator("dialog [name=password]").fill(PASSWORD)
    staff.keyboard.press("Enter")
    staff.locator("#rooms a", has_text=MARKUP).click()
    write(staff, "Good luck")
    expect(page.locator(".lines bdi")).to_have_text([MARKUP, "Good luck"])
    expect(page.locator(".lines mark")).to_have_text([say("play.chat.staff")])
    staff.get_by_role("button", name=say("play.staff.delete")).first.click()
    expect(page.locator(".lines bdi")).to_have_text(["Good luck"])

    page.get_by_role("tab", name=say("play.tab.support")).click()
    write(page, "Where is my win?")
    # She answers before any news of that room has come.
    staff.locator("#rooms a.unread", has_text="Where").evaluate(OPEN_AND_WRITE, "In History")
    expect(page.locator(".lines bdi")).to_have_text(["Where is my win?", "In History"])
    press(staff, say("play.staff.block", name="ada"))
    write(page, "Why am I blocked?")
    expect(staff.locator(".lines li")).to_have_count(3)
    page.get_by_role("tab", name=say("play.tab.table")).click()
    expect(field(page, "chat.message")).to_be_disabled()
    refused = casino.player().send("/chat", room="table:table-1", text="hi")
    assert refused.json()["code"] == "blocked_from_chat"
    press(staff, say("play.staff.unblock", name="ada"))
    expect(field(page, "chat.message")).to_be_enabled()
    press(staff, say("session.sign_out", name="ana"))
    expect(staff.locator("main")).to_be_hidden()


def test_a_studios_own_bet_is_staked_exactly_and_paid_among_sixteen_on_a_phone(casino, device):
    market = ("lucky_six", "big", "small", "dragon_seven", "panda_eight")
    ways = [{"when": {"winner": "player", "natural": True}, "pays": "4.5"}]
    own = {"title": "<b>Quick</b> {{win}}", "ways": ways, "min": "1.10", "max": 2}
    table = casino.table(
        values={f"bets.{bet}.offered": True for bet in market} | {"bets.quick": own}
    )
    page = device(kind=PHONE)
    table.open_round()
    expect(page.locator(".spot:visible")).to_have_count(15)  # Banker's two bets share one
    for each in page.locator(".spot, .moves button, #chips button").all():
        expect(each).to_be_in_viewport(ratio=0.95)
    click(page, "chip", chip=1)
    spot(page, "quick").tap()
    has(page, "998.90", "1.10")
    spot(page, "quick").tap()
    expect(page.locator(".hint")).to_contain_text(own["title"])
    table.deal(PLAYER_WINS)
    has(page, "1,004.95", "0.00")
    click(page, "help")
    expect(page.locator(".ways h4").last).to_have_text(own["title"])
    click(page, "history")
    expect(
        page.locator("details > table > tr > :first-child, details tbody td").first
    ).to_have_text(own["title"])


def test_staff_are_told_of_a_result_that_is_not_paid(casino, device):
    table = casino.table()
    round_id = table.open_round()
    casino.player().bet(round_id, {"tie": "5"})
    event = {"type": "round.result", "stream": "s", "sequence": "1", "data": {"round_id": round_id}}
    casino.play.visit(lambda running: running._book.take(table.id, event))
    page = device(table=None, name=None, url=f"{casino.url}/staff")
    form = {"name": "ana", "password": PASSWORD}
    page.request.post(f"{casino.url}/session", data=form, headers={"origin": casino.url})
    page.reload()
    expect(page.locator("#waiting")).to_contain_text(round_id, timeout=10_000)
    assert casino.balance() == 995
