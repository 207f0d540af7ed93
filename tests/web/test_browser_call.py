"""The dealer's call, on her display."""

import re

import pytest
from playwright.sync_api import expect

from table_controller.contract.inputs import Link
from tests.support.pages import press, sign_in, void_with
from tests.support.screens import (
    BANKER_WINS,
    PLAYER_WINS,
    SIZES,
    TIE,
    WITNESSED,
    BareTable,
    illegible_text,
)


@pytest.fixture
def visit(studio):
    def visit(values=()):
        table = BareTable({"web.listen": 0, "rounds.confirm": "call"} | dict(values))
        page = studio.open(studio.display_of(table))
        page.set_viewport_size({"width": 1280, "height": 800})
        expect(page.locator("#pad")).to_be_visible()
        return table, page

    return visit


def touch(page, *keys):
    for key in keys:
        page.locator(f"[data-call='{key}']").click()


def places_of_keys(page):
    script = "keys => keys.map(key => JSON.stringify(key.getBoundingClientRect()))"
    return page.locator("#pad button").evaluate_all(script)


def test_a_hand_is_called_in_two_touches_at_a_real_table(studio):
    table = studio.start_table({"rounds.confirm": "call", "rounds.result_seconds": 600})
    page, board = studio.open(table.display_url), studio.open(f"{table.display_url}/scoreboard")
    page.set_viewport_size({"width": 1280, "height": 800})
    studio.scanner.scan(*PLAYER_WINS)
    expect(page.locator("#instruction")).to_have_text("Call the hand")
    expect(page.locator(".card.back")).to_have_count(4)
    expect(board.locator("[data-card]")).to_have_count(4)
    expect(board.locator(".hand .total")).to_have_text(["", ""])
    press(page, "Player 9, on 2 cards")
    press(page, "Banker 7, on 2 cards")
    studio.wire.wait_event("round.result", checked_by=["call"])
    expect(page.locator(".hand .total")).to_have_text(["9", "7"])


def test_the_page_is_the_same_whatever_the_cards_and_its_keys_never_move(visit):
    pages = []
    for cards in (PLAYER_WINS, BANKER_WINS):
        table, page = visit()
        at_rest = places_of_keys(page)
        table.play(cards)
        expect(page.locator("#instruction")).to_have_text("Call the hand")
        pages.append(page.content())
    assert pages[0] == pages[1]
    for command in ("cut", "dropped 1", "call 9/2 9/2", "rescan"):
        table.command(command)
    expect(page.locator("#instruction")).to_have_text("Card to PLAYER")
    page.mouse.move(0, 0)
    assert places_of_keys(page) == at_rest
    assert min(page.locator("#pad [data-slot=player]").first.bounding_box().values()) >= 44


def test_a_pair_is_one_more_touch_and_a_side_can_be_corrected(visit):
    table, page = visit()
    table.play(BANKER_WINS)
    touch(page, "player 5/2", "banker 7/2")
    expect(page.locator(".toast")).to_contain_text("no hand can end like that")
    touch(page, "player 3/2", "banker pair")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["3", "Pair"])
    touch(page, "banker 8/2")
    expect(page.locator("#instruction")).to_have_text("BANKER wins")


def test_a_numeric_keypad_calls_and_a_dialog_keeps_its_own_digits(visit):
    table, page = visit()
    table.play(BANKER_WINS)
    expect(page.locator("#instruction")).to_have_text("Call the hand")
    press(page, "More…")
    page.keyboard.press("9")
    press(page, "Back")
    for key in ("Numpad3", "Numpad2", "NumpadAdd", "8", "2"):
        page.keyboard.press(key)
    expect(page.locator("#instruction")).to_have_text("BANKER wins")


def test_only_a_manager_sees_the_cards_after_a_second_mismatch_and_only_then(visit):
    table, page = visit()
    table.play(PLAYER_WINS)
    table.command("call 8/2 7/2")
    press(page, "Rescan")
    expect(page.locator(".card.back")).to_have_count(0)
    table.scan(*PLAYER_WINS)
    table.command("call 8/2 7/2")
    expect(page.locator("#incident")).to_contain_text("a manager must look")
    assert not re.search("data-card|♠", page.content())
    press(page, "Sign in")
    sign_in(page)
    expect(page.locator("#incident")).to_contain_text("called Player 8 on two cards")
    expect(page.locator("[data-card]")).to_have_count(4)
    for width, height in SIZES.values():
        page.set_viewport_size({"width": width, "height": height})
        assert illegible_text(page) == []
    press(page, "Resume")
    press(page, "Confirm: Resume")
    expect(page.locator(".card.back")).to_have_count(4)


def test_a_witnesss_evidence_is_kept_from_the_dealer_and_stays_for_the_manager(visit):
    table, page = visit(WITNESSED)
    table.tell(Link("shoe", True))
    table.close_bets()
    table.witness(*PLAYER_WINS)
    table.scan("9S", "2H", "KD", "4C")
    expect(page.locator("#incident")).to_contain_text("The two readers differ.")
    table.command("rescan")
    table.scan("9S", "2H", "KD", "4C")
    expect(page.locator("#instruction")).to_have_text("Wait for the manager")
    assert not re.search("data-card|♠", page.content())
    press(page, "Sign in")
    sign_in(page)
    expect(page.locator(".reading figcaption")).to_have_text(["Scanned", "Witness shoe"])


def test_the_cutting_card_that_was_begun_in_mid_hand_ends_the_shoe_with_that_hand(visit):
    table, page = visit()
    table.play(PLAYER_WINS[:3])
    expect(page.locator(".card.back")).to_have_count(3)
    press(page, "Cutting card")
    table.scan(PLAYER_WINS[3])
    table.command("call 9/2 7/2")
    press(page, "Confirm: Cutting card")
    expect(page.locator("#reminders")).to_have_text("LAST HAND OF THE SHOE")
    assert table.machine.state.shoe.stage == "ended"


def test_the_burn_and_a_cutting_card_under_one_more_are_acknowledged(visit):
    table, page = visit({"game.burn": "first-card", "game.after_cut": "one-more"})
    table.scan("7D")
    expect(page.locator("#reminders")).to_have_text("Burn card 7♦\ufe0e: discard 7 face down")
    table.play(PLAYER_WINS[:1])
    table.command("cut")
    expect(page.locator("#reminders")).to_have_text("Cutting card: round 2 is the last")


def test_a_void_shows_its_cards_each_void_is_announced_and_no_notice_hides_a_card(visit):
    table, page = visit()
    for cards, call in ((TIE, "7/2 7/2"), (PLAYER_WINS, "9/2 7/2")):
        table.play(cards)
        table.command(f"call {call}")
    table.wait(3)
    table.scan("6H")
    press(page, "Void result")
    sign_in(page)
    expect(page.locator("dialog [data-card]")).to_have_count(4)
    void_with(page, "a third card")
    toast, hands = page.locator(".toast").bounding_box(), page.locator("#hands").bounding_box()
    assert toast["y"] + toast["height"] < hands["y"]
    table.command("void table-1.one.1.1")
    expect(page.locator("#announcement p")).to_contain_text(["Round 2 is void", "Round 1 is void"])
