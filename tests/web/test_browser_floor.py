"""The floor monitor says what is true, and no screen clips its text. The tests share one floor."""

import re
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from table_controller.contract.inputs import Link, Takeover
from table_controller.contract.requests import Request
from table_controller.contract.times import parse_time
from table_controller.floor import program as wiring
from table_controller.game.bets import BETS
from tests.support.pages import Studio, press, sign_in, void_with
from tests.support.screens import (
    BANKER_WINS,
    PHONE_VIEWPORT,
    PLAYER_WINS,
    SIZES,
    TIE,
    WITNESSED,
    felt_jpeg,
    illegible_text,
)


class Floor(Studio):
    """Its tables have no link of their own, so the floor's commands are handed to them."""

    def start(self, patch):
        self.tables, self.answering = {}, threading.Event()
        self.answering.set()
        patch.setattr(wiring, "send_command", self._send)
        self.page = self.open(self.start_floor(key=bytes(32)))
        self.studio = self.floor.studio
        expect(self.page.locator("#empty")).to_be_visible()
        expect(self.page.locator("#troubles")).to_be_empty()
        press(self.page, "Sign in")
        sign_in(self.page)

    def _send(self, _, table, text, *, sender, round_id, incident, **__):
        self.answering.wait()
        return self.tables[table].submit(Request(text, sender, True, round_id, incident)).result()

    def table(self, name, values=(), **options):
        self.tables[name] = self.bare_table({"table.id": name} | dict(values), **options)
        return self.tables[name]

    def tile(self, name):
        return self.page.locator(f".tile[data-table={name}]")

    def panel(self, name):
        press(self.page, name)
        return self.page.locator("#panel")

    def search(self, text):
        self.page.locator(".history input").fill(text)
        press(self.page, "Search")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, browser):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        floor = Floor(stack, tmp_path_factory.mktemp("floor"), browser, "Europe/Malta")
        floor.start(patch)
        yield floor
    assert floor.errors == []


@pytest.fixture
def floor(shared):
    yield shared
    shared.page.set_viewport_size({"width": 1280, "height": 720})
    shared.page.keyboard.press("Escape")
    expect(shared.page.locator("#panel")).to_be_hidden()


def test_a_lost_tables_panel_says_so_and_a_manager_retires_it(floor):
    floor.table("gone").command("dealer Mia")
    expect(floor.tile("gone")).to_contain_text("Dealer Mia")
    floor.wire.publish("studio/v1/gone/status", b'{"status": "lost"}', True)
    panel = floor.panel("gone")
    expect(panel.locator(".trouble")).to_have_text("TABLE LOST")
    expect(panel.locator(".actions button")).to_have_text(["Retire table"])
    press(floor.page, "Retire table")
    press(floor.page, "Confirm: Retire table")
    expect(floor.tile("gone")).to_have_count(0)


def test_a_hung_table_is_waited_for_in_view_and_a_void_changes_the_advice(floor):
    table, page = floor.table("hung"), floor.page
    table.command("dealer Mia")
    table.play([*PLAYER_WINS, "7D"])
    tile = floor.tile("hung")
    tile.get_by_role("button", name="Void result").click()
    floor.answering.clear()
    void_with(page, "misread")
    expect(page.locator(".toast")).to_have_text("Waiting for the table to answer…")
    floor.answering.set()
    expect(tile.locator(".advice")).to_contain_text("no longer stands")
    expect(tile).not_to_contain_text("Void result")
    panel = floor.panel("hung")
    expect(panel.locator("summary")).to_contain_text("Dealer Mia")
    press(page, "Add note")
    page.get_by_label("Note", exact=True).fill("ticket 4711")
    press(page, "Confirm: Add note")
    lines = ["Note by ana: ticket 4711", "by ana: do not pay it (misread)"]
    expect(panel.locator("#feed li")).to_contain_text(lines)
    table.command("resume")


@pytest.mark.parametrize(
    ("name", "cards", "offered"),
    [("open", 3, ["Cancel round", "Resume"]), ("paid", 4, ["Resume", "Void result"])],
)
def test_a_former_pcs_round_is_offered_what_fits_the_history(floor, name, cards, offered):
    page, first = floor.page, floor.table(name, stream="older")
    first.play(TIE[:2])  # this PC died too, and nobody took over from it
    former = floor.table(name, now=first.now + 60_000, stream="old")
    former.command("round")
    former.command("cancel")
    former.play(PLAYER_WINS[:cards])
    expect(floor.panel(name).locator("summary")).to_have_count(3)
    table = floor.table(name, now=former.now + 60_000, stream="new")
    table.tell(Takeover(streams=("old",), round_id=f"{name}.old.1.2", unfinished=True))
    buttons = floor.tile(name).locator(".advice div:not(.open-round) > button")
    older = floor.tile(name).locator(".open-round")
    expect(buttons).to_have_text(offered)
    expect(older).to_have_text("Shoe 1 · Round 1 has not ended.Cancel round")
    if name == "paid":
        buttons.last.click()
        expect(page.locator("dialog")).to_contain_text(re.compile("Round 2.*Player wins"))
        void_with(page, "not seen")
    else:
        buttons.first.click()
        press(page, "Confirm: Cancel round")
    expect(floor.tile(name).locator(".headline")).to_have_text("Round left open")
    older.get_by_role("button").click()
    press(page, "Confirm: Cancel round")
    expect(page.locator("summary > b").last).to_contain_text("Cancelled")
    expect(floor.tile(name).locator(".headline")).to_have_text("")
    assert f"{name}.old.1.2" in table.machine.state.former_ended


def test_a_search_opens_only_a_round_that_was_in_play_and_asks_which_hour(floor):
    # Malta's clocks went back from 03:00 to 02:00 at 01:00 UTC.
    table, page = floor.table("past", now=parse_time("2025-10-26T00:30:00")), floor.page
    table.play(PLAYER_WINS)
    table.command("close")
    table.wait(120)
    table.machine.state.shoe.rounds += 1  # as if the floor had missed a round
    table.command("open")
    table.play(TIE)
    table.command("close")
    table.wait((parse_time("2025-10-26T01:30:00") - table.now) / 1000)
    table.command("open")
    table.play_at_random(30, seed=1)
    panel = floor.panel("past")
    expect(panel.locator("summary")).to_have_count(32)
    for clock, remark in (("02:31:10", "has a hole"), ("02:34:10", "has no round in play")):
        floor.search(f"2025-10-26T{clock}")
        press(page, f"{clock}, before the clocks went back")
        expect(panel.locator(".gap")).to_contain_text(remark)
        expect(panel.locator(".found, details[open]")).to_have_count(0)
    expect(panel.locator("summary")).to_have_count(27)
    press(page, "Later rounds")
    expect(panel.locator("summary")).to_have_count(32)
    floor.search("2025-10-26T02:30:05")
    press(page, "02:30:05, after the clocks went back")
    expect(panel.locator("details[open] summary")).to_contain_text("S1 R4")
    floor.search("2025-03-30T02:30:05")
    expect(page.locator(".toast")).to_contain_text("the clocks went forward")


def test_a_phone_has_room_for_fingers_and_back_stays_on_the_monitor(floor):
    table, page = floor.table("phone"), floor.page
    table.play(["9S", "NR", "NR", "NR"])
    page.set_viewport_size(PHONE_VIEWPORT)
    panel = floor.panel("phone")
    assert panel.locator(".history .scrolls").bounding_box()["height"] > 400
    press(page, "Enter card")
    target = page.get_by_role("button", name="7H").bounding_box()
    assert min(target["width"], target["height"]) >= 44
    page.go_back()
    expect(page.locator("#panel, dialog").locator("visible=true")).to_have_count(0)
    expect(floor.tile("phone")).to_be_visible()
    table.command("cancel")


def test_no_text_is_clipped_at_any_size_with_long_names_and_large_limits(floor):
    name = "Salon Privé Imperial Dragon Speed Baccarat No Commission, Second Floor, Table 12"
    values = WITNESSED | {"table.name": name}
    for bet in [name for name in BETS if BETS[name].group != "market"]:
        values |= {f"bets.{bet}.min": 1000, f"bets.{bet}.max": 250_000}
    table = floor.table("long", values | {"bets.tie.max": 1_250_500, "bets.banker.max": 12_345_678})
    table.tell(Link("shoe", True))
    table.command("dealer Maria-Magdalena Wolfeschlegelsteinhausen de la Cruz y Borbón")
    for cards in (TIE, BANKER_WINS, PLAYER_WINS):
        table.close_bets()
        table.witness(*cards)
        table.scan(*cards)
    table.close_bets()
    table.witness(*PLAYER_WINS)
    table.scan("9S", "2H", "KD", "4C")
    table.jpeg = felt_jpeg()
    picture = {"incident": table.state.incident.incident, "jpeg": table.jpeg}
    floor.studio.take("long", "picture", picture)
    display, page = floor.display_of(table), floor.page
    board = floor.open(f"{floor.floor.url}/tables/long/scoreboard")
    expect(board.locator("[data-bet=tie] td")).to_have_text(["8:1", "1,000 – 1,250,500"])
    table.command("void 3")
    expect(board.locator("#announcement")).to_contain_text("Round 3 is void")

    def flaws(page):
        found = {}
        for width, height in SIZES.values():
            page.set_viewport_size({"width": width, "height": height})
            found |= dict.fromkeys(illegible_text(page), width)
        return found

    found = {"scoreboard": flaws(board)}
    board.goto(display)
    expect(board.locator(".readings img")).to_be_visible()
    found["dealer"] = flaws(board)
    board.close()
    expect(floor.tile("long").locator(".readings img")).to_be_visible()
    found["floor"] = flaws(page)
    expect(floor.panel(name).locator("summary")).to_have_count(4)
    found["panel"] = flaws(page)
    assert found == {"scoreboard": {}, "dealer": {}, "floor": {}, "panel": {}}


def test_an_incident_has_one_title_on_its_tile_and_among_the_events(floor):
    floor.table("titled").command("pause")
    expect(floor.tile("titled").locator(".headline")).to_have_text("Paused for the manager")
    expect(floor.panel("titled").locator("#feed")).to_contain_text("Paused for the manager. ")


def test_a_look_up_that_fails_says_why_and_the_search_still_opens(floor):
    page, look_ups = floor.page, re.compile(r"/tables(/unread/rounds)?$")
    floor.table("unread")
    refusal = {"code": "as_given", "args": {"text": "the disk has failed"}}
    page.route(look_ups, lambda route: route.fulfill(status=500, json=refusal))
    floor.panel("unread")
    expect(page.locator(".toast")).to_have_text("The disk has failed.")
    press(page, "Find a round")
    expect(page.locator("dialog select")).to_contain_text("unread")
    page.unroute(look_ups)
    press(page, "Back")
    assert floor.errors == []


def test_the_scoreboard_of_a_table_with_no_state_yet_waits_for_one(floor):
    floor.wire.publish("studio/v1/blank/status", b'{"status": "offline"}', True)
    expect(floor.tile("blank")).to_contain_text("Switched off")
    with floor.open(f"{floor.floor.url}/tables/blank/scoreboard") as page:
        page.wait_for_timeout(300)  # its countdown ticks ten times a second
        floor.table("blank")
        expect(page.locator("#name")).to_have_text("blank")
    assert floor.errors == []


def test_with_no_key_no_command_is_offered(floor, monkeypatch):
    table = floor.table("watched")
    table.play([*PLAYER_WINS, "7D"])
    monkeypatch.setattr(floor.floor, "_key", None)
    floor.page.reload()
    expect(floor.page.locator("#watching")).to_be_visible()
    floor.panel("watched").locator("summary").click()
    expect(floor.page.locator("details[open] .result")).to_be_visible()
    offered = "[data-table=watched] .advice button, .actions button, details button"
    expect(floor.page.locator(offered)).to_have_count(0)
