"""The three screens in Chromium, with a real controller, scanner port, broker and floor."""

import json
import re

import pytest
from playwright.sync_api import expect

from table_controller.contract.inputs import Link, Tick
from table_controller.contract.times import format_time, parse_time
from table_controller.mqtt.keys import make_local_key
from table_controller.words import phrase
from tests.support.broker import wait_until
from tests.support.controller import cli
from tests.support.pages import MARKUP, hear, press, sign_in, void_with
from tests.support.screens import (
    BANKER_WINS,
    PLAYER_WINS,
    TIE,
    WITNESSED,
    BareTable,
    client_of,
    order,
)


def test_a_round_appears_on_all_three_screens(studio):
    table = studio.start_table({"table.name": MARKUP, "rounds.result_seconds": 600})
    floor_url = studio.start_floor()
    dealer, floor = studio.open(table.display_url), studio.open(floor_url)
    scoreboard = studio.open(f"{table.display_url}/scoreboard")
    studio.scanner.scan(*BANKER_WINS[:3])
    expect(dealer.locator("#instruction")).to_have_text("Card to BANKER")
    studio.scanner.scan(BANKER_WINS[3])

    expect(dealer.locator("#instruction")).to_have_text("BANKER wins")
    expect(dealer.locator(".hand .total")).to_have_text(["3", "8"])
    expect(floor.locator(".tile .phase")).to_have_text("Banker wins")
    expect(floor.locator(".tile .road .ring.red")).to_have_count(1)
    for page in (dealer, floor, scoreboard):
        expect(page.locator("[data-card]")).to_have_count(4)
        expect(page.locator("h1, h2").get_by_text(MARKUP)).to_be_visible()
    with floor.context.expect_page() as opened:
        floor.get_by_role("link", name="Scoreboard").click()
    for page in (scoreboard, opened.value):
        expect(page.locator("#counts dd")).to_have_text(["0", "1", "0", "0", "1"])
        expect(page.locator("#big_road .cell .pair.red")).to_have_count(1)


def test_a_defective_barcode_raises_the_alarm_and_the_manager_enters_the_card(studio):
    table = studio.start_table({"rounds.confirm": "doubtful"})
    studio.bare_table({"table.id": "a-calm-one"})
    floor, dealer = studio.open(studio.start_floor()), studio.open(table.display_url)
    expect(floor.locator("#calm .tile")).to_have_count(2)
    expect(dealer.locator("#name")).to_have_text("table-1")
    studio.scanner.scan(*PLAYER_WINS[:3], "NR")
    expect(dealer.locator("#instruction")).to_have_text("Scan again")
    hear(dealer)
    studio.scanner.scan("NR", "NR")

    expect(floor.locator(".tile .headline")).to_have_text(["Defective barcode", ""])
    expect(floor.locator(".tile .stopwatch").first).not_to_have_text("0:00")
    hear(floor)
    press(floor, "Enter card")
    sign_in(floor)
    press(floor, "5C")
    assert not studio.wire.events("incident.closed")
    floor.get_by_role("button", name="Confirm").click()

    expect(dealer.locator("#instruction")).to_have_text("Check and confirm")
    press(dealer, "Confirm")
    studio.wire.wait_event("round.result", winner="player")
    expect(dealer.locator("#instruction")).to_have_text("Change the cards")
    expect(floor.locator("#attention .tile")).to_have_count(0)
    assert studio.wire.events("card.dealt")[-1]["data"]["entered_by"].startswith("ana")
    assert re.search(r"\bana\b", cli("export", "--data-dir", studio.data_dir).stdout)


def test_the_display_works_with_no_broker_and_a_manager_settles_an_incident_there(studio):
    table = studio.start_table()
    dealer = studio.open(table.display_url)
    studio.broker.stop()
    studio.scanner.scan("9S")
    expect(dealer.locator("[data-card]")).to_have_count(1)
    press(dealer, "Call manager")
    press(dealer, "Cancel round")
    sign_in(dealer)
    press(dealer, "Confirm: Cancel round")
    expect(dealer.locator("#incident")).to_be_hidden()
    press(dealer, "More…")
    press(dealer, "Change dealer")
    dealer.get_by_label("Name or badge number").fill(MARKUP)
    dealer.keyboard.press("Enter")
    expect(dealer.locator("#dealer")).to_have_text(f"Dealer {MARKUP}")


def test_a_decision_about_an_incident_that_has_passed_is_refused(studio):
    table = studio.bare_table()
    table.play(["9S", "NR", "NR", "NR"])
    dealer = studio.open(studio.display_of(table))
    press(dealer, "Cancel round")
    sign_in(dealer)
    table.command("resume")
    table.command("pause")
    expect(dealer.locator("#incident")).to_contain_text("Paused for the manager")
    press(dealer, "Confirm: Cancel round")
    expect(dealer.locator(".toast")).to_have_text("Refused: that incident is already closed")


def test_after_an_overdraw_the_manager_sees_which_result_is_to_be_voided(studio):
    table = studio.bare_table()
    table.play([*PLAYER_WINS, "7D"])
    dealer = studio.open(studio.display_of(table))
    press(dealer, "Void result")
    sign_in(dealer)
    dialog = dealer.locator("dialog")
    expect(dialog).to_contain_text(re.compile("Round 1.*Player wins"))
    cards = [card.get_attribute("data-card") for card in dialog.locator("[data-card]").all()]
    assert cards == ["9S", "KD", "2H", "5C"]
    void_with(dealer, "misread, ticket 4711")
    expect(dealer.locator(".toast")).to_have_text("Voided: table-1 · Shoe 1 · Round 1")
    assert table.requests[-1].text == "void table-1.one.1.1 misread, ticket 4711"
    expect(dealer.locator("#incident p")).to_contain_text("no longer stands")
    expect(dealer.locator("#incident")).not_to_contain_text("Void result")


def test_a_page_that_loses_its_connection_says_so_and_catches_up(studio):
    table = studio.bare_table()
    cable, url = studio.through_a_cable(studio.display_of(table))
    page = studio.open(f"{url}/scoreboard")
    expect(page.locator("#name")).to_have_text("table-1")
    for rounds, lose_it in enumerate((cable.cut, cable.go_silent), 1):
        lose_it()
        expect(page.locator("#offline")).to_be_visible()
        table.play(TIE)
        cable.mend()
        expect(page.locator("#bead_plate .cell")).to_have_count(rounds)
        expect(page.locator("#offline")).to_be_hidden()


def test_the_scoreboard_scrolls_asks_and_shows_closed_bets_and_the_notice(studio):
    table = studio.bare_table({"bets.tie.min": 5, "bets.tie.max": 2_505_000})
    table.play_at_random(70, seed=1)
    page = studio.open(f"{studio.display_of(table)}/scoreboard")
    expect(page.locator("[data-bet=tie] td")).to_have_text(["8:1", "5 – 2.505M"])
    expect(page.locator("#bets .closed")).to_have_count(6)
    roads = json.loads(table.latest().roads)
    for road in ("bead_plate", "big_road", "big_eye_boy", "small_road", "cockroach"):
        expect(page.locator(f"#{road} .cell")).to_have_count(len(roads[road]))
        expect(page.locator(f"#{road} .cell").last).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#bead_plate .cell").first).not_to_be_in_viewport()

    page.get_by_role("button", name="Ask Banker").click()
    expect(page.locator(".asked")).to_have_count(5)
    press(page, "Show totals")
    press(page, "Show light")
    page.reload()
    expect(page.locator(".on-bead")).to_have_text([str(b["total"]) for b in roads["bead_plate"]])
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    table.command("pause")
    expect(page.locator("#status")).to_contain_text("Play is paused")


def test_the_dealer_is_told_the_time_left_the_last_hand_and_when_to_stop(studio):
    table = studio.bare_table({"rounds.betting_seconds": 600})
    dealer = studio.open(studio.display_of(table))
    press(dealer, "Open round")
    countdown = dealer.locator("#countdown")
    wait_until(lambda: 500 < int(countdown.inner_text() or 0) < 600, "the countdown")
    press(dealer, "Cutting card")
    press(dealer, "Confirm: Cutting card")
    expect(dealer.locator("#instruction")).to_have_text("LAST HAND OF THE SHOE")
    table.tell(Tick(), fault=phrase("status.journal_unwritable", detail="disk full"))
    expect(dealer.locator("#instruction")).to_have_text("STOP DEALING")


def test_a_lost_table_a_garbled_one_and_a_lost_broker_are_each_plain_to_see(studio):
    tables = [studio.bare_table({"table.id": name}) for name in ("a", "b", "c")]
    floor = studio.open(studio.start_floor())
    expect(floor.locator("#calm .name")).to_have_text(["a", "b", "c"])
    studio.wire.publish("studio/v1/c/status", b'{"status": "lost"}', True)
    expect(floor.locator("#attention .headline")).to_have_text(["TABLE LOST"])
    for topic in ("state", "roads", "events", "status"):
        studio.wire.publish(f"studio/v1/b/{topic}", b"\xff{", False)
    tables[0].play(PLAYER_WINS)
    expect(floor.locator("#attention .headline")).to_have_text(["TABLE LOST", "UNREADABLE"])
    expect(floor.locator("#calm .phase")).to_have_text("Player wins")
    studio.wire.publish("studio/v1/a/status", b'{"status": "online", "warning": "Slow."}', True)
    expect(floor.locator("#attention .alarm").last).to_contain_text(
        re.compile("Needs a technician.*Slow")
    )
    press(floor, "Silence alarm")
    expect(floor.locator("#silence")).to_be_hidden()
    studio.broker.stop()
    expect(floor.locator("#troubles")).to_contain_text("NO BROKER")
    expect(floor.locator("#silence")).to_be_visible()


def test_on_a_large_floor_a_table_is_up_to_date_when_it_is_scrolled_to(studio):
    tables = [studio.bare_table({"table.id": f"table-{number}"}) for number in range(40)]
    floor = studio.open(studio.start_floor())
    expect(floor.locator("#calm .tile")).to_have_count(40)
    tables[38].play(PLAYER_WINS)
    tables[39].command("pause")
    expect(floor.locator("#attention .name")).to_have_text("table-39")
    last = floor.locator("#calm .tile").last
    last.scroll_into_view_if_needed()
    expect(last.locator(".road .cell")).to_be_visible()
    press(floor, "1 needs attention")
    expect(floor.locator("#attention .tile")).to_be_in_viewport()


def test_a_dispute_is_found_by_table_and_time_after_a_restart_and_voided(studio):
    studio.start_table()
    studio.scanner.scan(*PLAYER_WINS)  # before the floor first starts
    url = studio.start_floor()
    floor = studio.open(url)
    press(floor, "table-1")
    expect(floor.locator("#feed")).to_contain_text("Player wins: Player 9, Banker 7")
    studio.floor.__exit__()
    expect(floor.locator("#offline")).to_be_visible()
    studio.scanner.scan(*BANKER_WINS)  # and while it is stopped
    studio.wire.wait_event("round.result", count=2)
    studio.start_floor()
    expect(floor.locator("summary > b")).to_have_text(["Banker wins", "Player wins"])
    expect(floor.locator("#offline")).to_be_hidden()

    with client_of(url) as stranger:
        assert stranger.post("/tables/table-1/command", json=order("pause")).status_code == 401
        assert 'outcome="banker",table="table-1"} 1.0' in stranger.get("/metrics").text
    press(floor, "Find a round")
    dealt_ms = parse_time(studio.wire.events("round.result")[-1]["time"])
    floor.locator("dialog input").fill(format_time(dealt_ms + 8 * 3_600_000)[:16])
    press(floor, "Search")
    expect(floor.locator(".found").first).to_contain_text("S1 R2")
    floor.locator(".found").first.evaluate("row => row.open = true")  # the minute may have both
    expect(floor.locator("details[open] .events")).to_contain_text("Banker wins")
    press(floor, "Void result")
    sign_in(floor)
    void_with(floor, "a dispute")
    studio.wire.wait_event("round.voided", round=2, note="a dispute")
    expect(floor.locator("summary > b")).to_have_text(["Voided (was Banker)", "Player wins"])
    expect(floor.locator(".tile .road .cell")).to_have_count(1)


def test_a_voided_round_stays_open_and_in_view_and_no_other_offers_its_button(studio):
    studio.start_table()
    for count, cards in enumerate((PLAYER_WINS, BANKER_WINS, TIE), 1):
        studio.scanner.scan(*cards)
        studio.wire.wait_event("round.result", count=count)
    floor = studio.open(studio.start_floor())
    floor.set_viewport_size({"width": 1280, "height": 560})  # so that the list must scroll
    press(floor, "table-1")
    expect(floor.locator("summary > b")).to_have_text(["Tie", "Banker wins", "Player wins"])
    opened = floor.locator("details[open]")
    for name, verdict in (("S1 R2", "Banker wins"), ("S1 R1", "Player wins")):
        floor.get_by_text(name).click()
        expect(opened.locator(".events .result")).to_contain_text([verdict])
        expect(opened).to_have_count(1)
    press(floor, "Void result")
    sign_in(floor)
    dialog, time = floor.locator("dialog"), opened.locator("summary time").inner_text()
    expect(dialog).to_contain_text(re.compile(f"Shoe 1 · Round 1.*Player wins.*{time}"))
    cards = [card.get_attribute("data-card") for card in dialog.locator("[data-card]").all()]
    assert cards == ["9S", "KD", "2H", "5C"]
    place = opened.bounding_box()["y"]
    void_with(floor, MARKUP)

    expect(floor.locator(".toast")).to_have_text("Voided: table-1 · Shoe 1 · Round 1")
    expect(opened.locator(".events")).to_contain_text("VOIDED (manager's decision) by ana")
    studio.scanner.scan(*BANKER_WINS)  # play goes on above it
    verdicts = ["Banker wins", "Tie", "Banker wins", "Voided (was Player)"]
    expect(floor.locator("summary > b")).to_have_text(verdicts)
    expect(opened.locator("summary")).to_contain_text("S1 R1")
    expect(opened.locator("summary")).to_be_in_viewport()
    assert opened.bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(floor.locator(".history").get_by_role("button", name="Void result")).to_have_count(0)


def test_a_time_with_no_seconds_marks_every_round_of_that_minute(studio):
    floor = studio.open(studio.start_floor())
    expect(floor.locator("#empty")).to_be_visible()
    expect(floor.locator("#troubles")).to_be_empty()
    table = studio.bare_table(now=parse_time("2026-03-01T03:59:35"))  # 11:59:35 in Manila
    table.play_at_random(7, seed=1)
    press(floor, "table-1")
    expect(floor.locator("summary > b")).to_have_count(7)
    for time, rounds in (("12:00", [5, 4, 3, 2]), ("12:00:20", [3])):
        floor.locator(".history input").fill(f"2026-03-01T{time}")
        press(floor, "Search")
        expect(floor.locator(".found summary")).to_contain_text([f"S1 R{n}" for n in rounds])
        expect(floor.locator(".found")).to_have_count(len(rounds))
        expect(floor.locator("details[open]")).to_have_count(int(len(rounds) == 1))


def test_a_dealers_call_and_a_table_that_is_closing_are_told_in_plain_words(studio):
    make_local_key()
    floor = studio.open(studio.start_floor())
    expect(floor.locator("#empty")).to_be_visible()
    expect(floor.locator("#troubles")).to_be_empty()
    table = studio.bare_table()
    dealer = studio.open(studio.display_of(table))
    table.play(PLAYER_WINS[:1])
    table.command("close")
    table.command("pause")
    expect(dealer.locator("#instruction")).to_have_text("Wait for the manager")
    expect(floor.locator(".headline")).to_have_text("Paused for the manager")
    for buttons in (floor.locator(".advice button"), dealer.locator("#incident button")):
        expect(buttons).to_have_text(["Resume", "Enter card", "Cancel round"])
    notices = floor.locator(".tile .closing"), dealer.locator("#reminders")
    for notice in notices:
        expect(notice).to_have_text("Closes after this round")
    press(floor, "table-1")
    floor.get_by_text("S1 R1").click()
    expect(floor.locator("details [data-type='incident.opened'] span")).to_have_text(
        re.compile(r"^Paused for the manager\. [^.]*console[^.]*\.$")
    )
    table.command("resume")
    table.scan(*PLAYER_WINS[1:])
    table.command("confirm")  # a round that was held is checked first
    table.wait(60)
    for notice in notices:
        expect(notice).to_be_hidden()


def cards_in(page, selector):
    return page.locator(selector).evaluate_all("cards => cards.map(card => card.dataset.card)")


def test_the_dealer_is_asked_about_the_marked_cards_and_many_questions_fit(studio):
    table = studio.bare_table({"rounds.confirm": "irregular"})
    table.play(["8C", "2H", "8C", "4D"])
    dealer = studio.open(studio.display_of(table))
    expect(dealer.locator("#questions")).to_have_text("Are there two 8♣\ufe0e?")
    assert cards_in(dealer, ".marked") == ["8C", "8C"]
    press(dealer, "Confirm")
    expect(dealer.locator("#questions")).to_be_hidden()
    expect(dealer.locator(".marked")).to_have_count(0)

    table.play(["2C", "NR", "2H", "2C", "junk", "2H", "4S", "NR", "4S"])
    expect(dealer.locator("#questions li")).to_have_count(4)
    expect(dealer.locator("#questions")).to_contain_text("A read failed. A strange code was read.")
    for width, height in ((1024, 768), (768, 1024), (1280, 720)):
        dealer.set_viewport_size({"width": width, "height": height})
        banner, asked = (dealer.locator(part).bounding_box() for part in ("#banner", "#questions"))
        assert asked["y"] + asked["height"] <= banner["y"] + banner["height"] < height * 0.45
        expect(dealer.locator("#buttons")).to_be_in_viewport(ratio=1)


def test_a_witness_is_waited_for_and_the_dealer_settles_a_disagreement_alone(studio):
    floor = studio.open(studio.start_floor())
    expect(floor.locator("#empty")).to_be_visible()
    expect(floor.locator("#troubles")).to_be_empty()
    table = studio.bare_table(WITNESSED)
    table.tell(Link("shoe", True))
    dealer = studio.open(studio.display_of(table))
    table.play(["9S", "2H", "KD", "4C"])
    expect(dealer.locator("#instruction")).to_have_text("Checking the cards")
    expect(dealer.locator("#banner")).to_have_attribute("data-mood", "calm")
    for card in PLAYER_WINS:
        table.witness(card)
        table.now -= 800  # all within its two seconds
    for page in (dealer, floor):
        expect(page.locator(".reading figcaption")).to_have_text(["Scanned", "Witness shoe"])
        assert cards_in(page, ".readings .marked") == ["4C", "5C"]
    press(dealer, "Rescan")
    expect(dealer.locator("#instruction")).to_have_text("Card to PLAYER")
    table.scan(*PLAYER_WINS)
    expect(dealer.locator("#instruction")).to_have_text("PLAYER wins")

    table.tell(Link("shoe", False, "unplugged"))
    expect(floor.locator(".headline")).to_have_text("Witness not connected")
    for page in (dealer, floor):
        expect(page.locator(".chip")).to_have_text(["✓ scanner", "Witness shoe lost"])
    press(floor, "table-1")
    floor.get_by_text("S1 R1").click()
    lines = ["Witness shoe disagrees", "Witness shoe agrees", "Banker 7 (checked by shoe)"]
    expect(floor.locator("details .events li")).to_contain_text(lines)


def test_two_managers_who_each_press_once_take_back_one_card(studio):
    table = studio.start_table()
    studio.scanner.scan(*PLAYER_WINS[:3])
    dealer, floor = studio.open(table.display_url), studio.open(studio.start_floor())
    for page, way in ((dealer, "More…"), (floor, "table-1")):
        expect(page.locator("[data-card]")).to_have_count(3)
        press(page, way)
        press(page, "Take back a card")
        if page is dealer:
            sign_in(page)
            floor.reload()  # the two servers share their sign-ins here
        expect(page.locator("dialog")).to_contain_text(re.compile("K♦.*PLAYER’s second place"))
    for page, answer in (
        (dealer, "Done"),
        (floor, "Refused: the last card is BANKER’s first place"),
    ):
        page.locator("dialog").get_by_role("button", name="Confirm").click()
        expect(page.locator(".toast")).to_contain_text(answer)
    expect(dealer.locator("[data-card]")).to_have_count(2)


def test_a_card_that_is_scanned_while_the_dialog_is_open_is_not_taken_back(studio):
    table = studio.bare_table()
    table.close_bets()
    dealer = studio.open(studio.display_of(table))
    press(dealer, "More…")
    expect(dealer.get_by_role("button", name="Cancel round")).to_be_visible()
    expect(dealer.get_by_role("button", name="Take back a card")).to_have_count(0)
    press(dealer, "Back")
    table.scan("9S", "2H")
    expect(dealer.locator("[data-card]")).to_have_count(2)
    press(dealer, "More…")
    press(dealer, "Take back a card")
    sign_in(dealer)
    table.scan("KD")
    expect(dealer.locator("#hands [data-card]")).to_have_count(3)
    assert cards_in(dealer, "dialog [data-card]") == ["2H"]
    dealer.locator("dialog").get_by_role("button", name="Confirm").click()
    expect(dealer.locator(".toast")).to_contain_text("is PLAYER’s second place, not BANKER’s first")
    assert (table.state.player.cards, table.state.banker.cards) == (["9S", "KD"], ["2H"])


def test_a_card_that_goes_to_banker_never_goes_to_player(studio):
    table = studio.bare_table()
    table.play(["9S", "NR", "NR", "NR"])
    dealer = studio.open(studio.display_of(table))
    press(dealer, "Enter card")
    sign_in(dealer)
    press(dealer, "7H")
    expect(dealer.locator("dialog")).to_contain_text("This card goes to BANKER’s first place.")
    table.command("undo")
    dealer.locator("dialog").get_by_role("button", name="Confirm").click()
    expect(dealer.locator(".toast")).to_contain_text("is PLAYER’s first place, not BANKER’s first")
    assert table.state.player.cards == []


def test_the_floor_shows_doubts_and_verdicts_that_it_does_not_know(studio):
    def publish(topic, payload, retain):
        later = payload.replace(b'"witness_unsure"', b'"full_moon"')
        studio.wire.publish(topic, later.replace(b'"unsure"', b'"abstains"'), retain)

    floor = studio.open(studio.start_floor())
    expect(floor.locator("#empty")).to_be_visible()
    expect(floor.locator("#troubles")).to_be_empty()
    table = BareTable(WITNESSED)
    table.publish_with(publish)
    table.play(PLAYER_WINS)
    table.wait(2)
    press(floor, "table-1")
    lines = ["waits for “Confirm”: full_moon", "Witness shoe abstains"]
    expect(floor.locator("#feed li")).to_contain_text(lines)
