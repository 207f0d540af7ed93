"""Lamps and keypads at a live table, on real ptys and with a real broker."""

import json
import signal
import sqlite3
import threading
from contextlib import ExitStack, closing
from typing import get_args

import pytest
from msgspec import structs

from drivers.readings import Key, Scan
from simulators.actions import LineNoise, Replug, Unplug
from simulators.devices.keypads import Keypad
from simulators.devices.lamps import LampBoard
from table_controller.contract.requests import Request
from table_controller.journal.writer import Journal
from table_controller.runtime import keypads, lamps
from table_controller.runtime.controller import Controller
from table_controller.runtime.equipment import Equipment
from table_controller.settings.lamps import Lamp
from tests.support.broker import PATIENCE, wait_until
from tests.support.controller import AT_ONCE, PtyScanner, Run
from tests.support.journal import PLAYER_NATURAL, Dealer, command, settings_of

OUTPUTS = {lamp: output for output, lamp in enumerate(get_args(Lamp), 1)}


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def board(stack):
    return stack.enter_context(closing(LampBoard("lcus")))


def tower(board):
    channels = {f"lamps.tower.channels.{lamp}": output for lamp, output in OUTPUTS.items()}
    return {"lamps.tower.port": board.port, **channels}


def shows(board, *lit):
    wait_until(lambda: board.lit == {OUTPUTS[lamp] for lamp in lit}, lambda: f"{lit}: {board.lit}")


@pytest.fixture
def betting(stack, board, broker, tmp_path):
    """A table whose bets are open."""
    pairs = [f"{key}={value}" for key, value in tower(board).items()]
    pairs += [f"mqtt.url={broker.url}", "web.listen=off", "rounds.betting_seconds=600"]
    table = stack.enter_context(Controller(settings_of(*pairs), tmp_path / "data"))
    wait_until(lambda: table.submit(Request("round", "mia", False)).result(PATIENCE).accepted)
    shows(board, "betting")
    return table


def test_each_moment_of_a_round_has_its_lamps(tmp_path):
    with Dealer(tmp_path, "rounds.confirm=always", "rounds.open=dealer") as dealer:

        def lit(stopped=False, **changes):
            return lamps.lit_lamps(structs.replace(dealer.table.document(), **changes), stopped)

        assert lit() == set()
        dealer.command("round")
        assert (lit(), lit(stopped=True), lit(bets=[])) == ({"betting"}, {"held"}, set())
        dealer.wait(8000)
        assert lit() == {"betting", "last_bets"}
        dealer.command("pause")
        assert lit() == {"held"}
        dealer.command("resume")
        dealer.close_bets()
        assert (lit(), lit(prompt="wait_for_witness")) == ({"dealing"}, set())
        dealer.scan(*PLAYER_NATURAL[:2], "CUT")
        assert lit() == {"dealing", "last_hand"}
        dealer.scan(*PLAYER_NATURAL[2:])
        assert lit() == {"confirming", "last_hand"}
        dealer.command("confirm")
        assert lit() == {"last_hand"}
        dealer.wait(5000)
        assert lit() == set()


def test_lamps_follow_a_journal_fault_with_the_broker_away(betting, board, broker, monkeypatch):
    def refuse(*_):
        raise sqlite3.OperationalError("database or disk is full")

    broker.stop()
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "append", refuse)
        betting.submit(Request("dealer Mia", "mia", False))
        shows(board, "held")
        assert json.loads(betting.latest().state)["phase"] == "betting"
    wait_until(lambda: betting.submit(Request("cancel", "ana", True)).result(PATIENCE).accepted)
    shows(board)


def test_bets_open_goes_out_while_the_tables_thread_hangs(betting, board, monkeypatch):
    freed = threading.Event()
    betting.listen(lambda _: freed.wait(PATIENCE))
    betting.submit(Request("dealer Mia", "mia", False))
    with monkeypatch.context() as patch:
        patch.setattr(lamps, "STUCK_SECONDS", 0.1)
        shows(board, "held")
    freed.set()
    shows(board, "betting")


def test_a_board_that_is_away_is_a_warning_and_no_input(betting, board, heard):
    heard.wait_for("state", lamps={"tower": True}, phase="betting")
    before = betting.latest()
    journal = command("export", "--data-dir", betting.data_dir).out
    board.perform(Unplug())
    heard.wait_for("state", lamps={"tower": False}, phase="betting", incident=None)
    assert "no link to the lamps tower" in wait_until(lambda: heard.latest("status").get("warning"))
    assert json.loads(betting.latest().state)["time"] > json.loads(before.state)["time"]
    board.perform(Replug())
    shows(board, "betting")
    wait_until(lambda: "warning" not in heard.latest("status"))
    assert command("export", "--data-dir", betting.data_dir).out == journal


def test_a_pedal_confirms_and_its_troubles_spoil_no_hand(stack, board, broker, heard, tmp_path):
    pedal = stack.enter_context(closing(Keypad()))
    scanner = stack.enter_context(PtyScanner())
    settings = AT_ONCE | tower(board) | {"rounds.confirm": "always"}
    settings |= {"devices.scanner.port": scanner.port, "devices.pedal.port": pedal.port}
    settings |= {"devices.pedal.driver": "keyboard"}
    settings |= {"devices.pedal.keys": '{ F1 = "confirm", B = "round" }'}
    table = stack.enter_context(Run(tmp_path, broker.url, settings))
    scanner.scan(*PLAYER_NATURAL[:2])
    shows(board, "dealing")
    pedal.perform(LineNoise(b"9S\r\xff"))
    table.wait_output("pedal: it sent bytes that are no key events")
    pedal.perform(Unplug())
    heard.wait_for("state", keypads={"pedal": False}, devices={"scanner": True}, phase="dealing")
    pedal.perform(Replug())
    table.wait_output("keypad pedal connected", count=2)
    scanner.scan(*PLAYER_NATURAL[2:])
    shows(board, "confirming")
    assert not {"noise", "not_listening"} & {*heard.wait_event("round.doubted")["data"]["doubts"]}
    pedal.press("F1", repeats=30, bounces=3)
    pedal.press("B")
    heard.wait_event("round.opened", count=2)
    assert heard.wait_event("round.result")["data"]["checked_by"] == ["dealer"]
    assert not heard.events("command.refused") and not heard.events("incident.opened")
    shows(board, "betting")
    assert table.stop(signal.SIGTERM) == 0
    shows(board)


def test_a_key_counts_again_only_after_a_rest_and_never_as_a_manager(monkeypatch):
    asked, typed, now = [], [], [0.0]
    monkeypatch.setattr(keypads.time, "monotonic", lambda: now[0])
    pad = keypads.Keypad("pad", {"A": "cut"}, Equipment(), asked.append, typed.append)

    def presses(*moves):
        asked.clear()
        for now[0], reading in moves:
            pad.post(reading)
        return len(asked)

    down, up = Key("A", "down"), Key("A", "up")
    assert presses((0, down), (3, up), (3.01, down), (3.02, up)) == 1
    assert presses((3.4, down), (3.5, up), (3.9, down)) == 2
    assert presses(*((10.5 + step / 30, Key("A", "typed")) for step in (-15, *range(60)))) == 1
    assert presses((20, Scan("a")), (21, Scan("help"))) == 1
    assert (asked, typed) == ([Request("cut", "pad", manager=False)], ["help"])
