import json
import shutil
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from functools import partial

import pytest

from drivers import readings
from table_controller.contract.inputs import Broker, Notice, Scan
from table_controller.contract.requests import Reply, Request
from table_controller.journal.reader import reading
from table_controller.journal.writer import Journal
from table_controller.runtime import table_thread
from table_controller.runtime.console import Console
from table_controller.runtime.feedback import Feedback
from table_controller.runtime.recorder import Recorder
from table_controller.scanlog.device_inputs import input_of
from table_controller.settings.configure import configure
from table_controller.table.machine import Table
from tests.support.broker import PATIENCE, wait_until
from tests.support.journal import PLAYER_NATURAL, command, meaning, replayed, settings_of

AT_ONCE = ("rounds.open=first-card", "rounds.result_seconds=0", "rounds.confirm=never")
SEALED = ("rounds.early_cards=seal", "rounds.betting_seconds=3000")


class Floor:
    """A live table with a stand-in for its scanner."""

    def __init__(self, journal, settings, speed):
        self.journal, self.signals, self.events = journal, [], []
        recorder = Recorder(journal, configure(settings_of(*settings)))
        witnesses = recorder.configure.rules.witnesses
        feedback = Feedback(dict.fromkeys(("scanner", *witnesses), self), witnesses)
        self.table = table_thread.TableThread(recorder, feedback, speed)
        self.table.listen(lambda update: self.events.extend(update.events))
        self.table.recover()
        self.table.start()
        self.table.post(Broker(True))
        self.read(readings.Connected())

    def signal(self, accepted):
        self.signals.append(accepted)

    def read(self, *all_readings, device="scanner"):
        for each in all_readings:
            read = readings.Scan(each) if isinstance(each, str) else each
            self.table.post_from_device(input_of(read, device), getattr(read, "picture", None))
        self.ask("nothing")  # answered once all before it is done, and never recorded

    def ask(self, text, manager=True, **more):
        return self.table.submit(Request(text, "maria", manager, **more)).result(PATIENCE)

    @property
    def state(self):
        return json.loads(self.table.latest().state)

    def data(self, kind):
        return [data for type, _, data in meaning(self.events) if type == kind]


@contextmanager
def running(folder, *settings, speed=1.0):
    with closing(Journal(folder, "table-1")) as journal:
        floor = Floor(journal, settings, speed)
        try:
            yield floor
        finally:
            floor.table.stop()


@pytest.fixture(autouse=True)
def quick_chores(monkeypatch):
    monkeypatch.setattr(table_thread, "IDLE_SECONDS", 0.02)


def test_no_listener_hears_of_an_event_before_another_process_could_read_it(tmp_path):
    with running(tmp_path, *AT_ONCE) as floor, reading(tmp_path) as reader:
        seen = []
        floor.table.listen(
            lambda update: seen.append(reader.last().sequence - update.last_sequence)
        )
        floor.read(*PLAYER_NATURAL)
        assert len(seen) >= 4 and set(seen) == {0}


def test_timers_fire_by_themselves_and_only_then_is_the_clock_recorded(tmp_path):
    with running(tmp_path, speed=100) as floor:
        floor.ask("round")
        wait_until(lambda: floor.state["incident"])
        assert floor.state["incident"]["kind"] == "card_timeout"
    log = command("export", "--data-dir", tmp_path).out
    assert len([line for line in log.splitlines() if line.endswith("Z")]) <= 3
    assert replayed(log, tmp_path) == meaning(floor.events)


def test_a_wall_clock_that_steps_forward_is_followed_only_between_rounds(tmp_path, monkeypatch):
    readings_of_the_wall, step = [], [0]

    def wall():
        readings_of_the_wall.append(step[0])
        return time.time() + step[0]

    def after_a_look_at_the_wall(text):
        readings_of_the_wall.clear()
        wait_until(lambda: len(readings_of_the_wall) > 1)
        assert floor.ask(text).accepted
        return floor.journal.last.time / 1000 - time.time()

    monkeypatch.setattr(table_thread, "Clock", partial(table_thread.Clock, wall=wall))
    with running(tmp_path, "rounds.betting_seconds=600") as floor:
        floor.ask("round")
        step[0] = 3000
        assert after_a_look_at_the_wall("cancel") < 1  # while bets were open
        assert after_a_look_at_the_wall("round") > 2900
        assert floor.state["phase"] == "betting"


def test_twins_stay_twins_while_the_disk_stalls(tmp_path):
    with running(tmp_path, *AT_ONCE, "scans.repeat_ms=50") as floor:
        stall = threading.Event()
        floor.table.listen(lambda _: stall.wait(PATIENCE))
        floor.table.post(Notice("the table's thread stops here"))
        floor.table.post_from_device(Scan("9S", "scanner"))
        stall.wait(0.06)
        floor.table.post_from_device(Scan("9S", "scanner"))
        stall.set()
        floor.read()
        assert [data["card"] for data in floor.data("card.dealt")] == ["9S", "9S"]


def test_a_request_with_an_id_acts_once_also_across_a_restart(tmp_path):
    with running(tmp_path) as floor:
        refusal = floor.ask("confirm", id="b")
        assert floor.ask("dropped 1", id="a") == floor.ask("dropped 1", id="a") == Reply(True)
        assert len(floor.data("cards.dropped")) == 1
    with running(tmp_path) as floor:
        assert floor.ask("dropped 1", id="a") == Reply(True)
        assert floor.ask("confirm", id="b") == refusal and refusal.code == "no_result_waiting"
        assert not floor.data("cards.dropped") and not floor.data("command.refused")
    assert floor.ask("round") == table_thread.STOPPED


def test_the_display_is_told_of_the_rounds_dropped_cards_after_a_restart(tmp_path):
    with running(tmp_path) as floor:
        floor.ask("dropped 2")
    with running(tmp_path) as floor:
        assert floor.state["dropped"] == 2


def test_another_command_under_a_used_id_is_refused_and_noted(tmp_path):
    with running(tmp_path) as floor:
        floor.ask("dropped 1", id="a")
        assert floor.ask("pause", id="a") == table_thread.ID_TAKEN
        assert floor.ask("dropped 1", id="a", round_id="another") == table_thread.ID_TAKEN
        assert not floor.state["incident"] and floor.ask("dropped 1", id="a").accepted
    assert command("export", "--data-dir", tmp_path).out.count(table_thread.ID_TAKEN.reason) == 2


def test_the_console_tells_of_a_refusal_that_has_no_event(tmp_path, caplog):
    with running(tmp_path) as floor:
        console = Console(floor.table, manager=True)
        console.offer("confirm")
    assert "Refused" not in caplog.text and floor.data("command.refused")
    console.offer("round")
    assert "Refused: the controller is stopping" in caplog.text


def test_a_result_of_an_earlier_shoe_can_be_voided_once(tmp_path):
    with running(tmp_path, *AT_ONCE, "scans.repeat_ms=0") as floor:
        floor.read(*PLAYER_NATURAL, "AS")
        floor.ask("cancel")
        floor.ask("shoe")
        played, cancelled = (data["round_id"] for data in floor.data("round.opened"))
        assert not floor.ask(f"void {played}", manager=False).accepted
        assert not floor.ask(f"void {cancelled}").accepted
        assert [floor.ask(f"void {played}").accepted for _ in range(2)] == [True, False]
        assert [data["round_id"] for data in floor.data("round.voided")] == [played]
    assert replayed(command("export", "--data-dir", tmp_path).out, tmp_path) == meaning(
        floor.events
    )


@contextmanager
def full_disk(floor):
    def refuse(*_):
        raise sqlite3.OperationalError("database or disk is full")

    floor.journal.append = refuse
    yield
    del floor.journal.append
    wait_until(lambda: floor.table.latest().fault is None)


def test_what_cannot_be_recorded_does_not_happen_and_the_round_comes_back_paused(tmp_path, caplog):
    with running(tmp_path, *AT_ONCE) as floor:
        floor.read("9S")
        with full_disk(floor):
            floor.read("2H", "KD")
            assert "disk is full" in str(floor.table.latest().fault)
            assert "disk is full" in floor.ask("cancel").reason
            assert floor.state["banker"]["cards"] == [] and floor.signals == [True, False, False]
            assert caplog.text.count("Not recorded") == 3
        assert floor.state["incident"]["kind"] == "restarted"
        assert floor.state["devices"] == {"scanner": True}
        floor.ask("rescan")
        floor.read(*PLAYER_NATURAL)
        assert floor.data("round.result")
    assert command("verify", "--data-dir", tmp_path).status == 0
    log = command("export", "--data-dir", tmp_path).out
    assert "Scans refused: 2" in log and replayed(log, tmp_path) == meaning(floor.events)


def test_scans_that_were_refused_between_rounds_hold_the_table(tmp_path):
    with running(tmp_path, *AT_ONCE) as floor:
        with full_disk(floor):
            floor.read("9S", "2H")
        floor.read("KD")
        assert floor.state["incident"]["kind"] == "manual" and not floor.data("card.dealt")


def test_a_journal_that_is_deleted_under_the_table_stops_it(tmp_path):
    with running(tmp_path / "data", *AT_ONCE) as floor:
        shutil.rmtree(tmp_path / "data")
        assert "deleted" in str(wait_until(lambda: floor.table.latest().fault))
        floor.read(*PLAYER_NATURAL)
        assert not floor.data("card.dealt")


@pytest.mark.parametrize("name", ["journal.sqlite", "journal.sqlite-wal"])
def test_a_deleted_journal_is_noticed_by_the_very_next_card(tmp_path, monkeypatch, name):
    monkeypatch.setattr(table_thread, "IDLE_SECONDS", 600)  # a busy table does no chores
    with running(tmp_path, *AT_ONCE) as floor:
        floor.read("9S")
        (tmp_path / name).unlink()
        (tmp_path / name).touch()  # as another program that opens the journal would
        floor.read("2H")
        assert "deleted" in str(floor.table.latest().fault) and len(floor.data("card.dealt")) == 1


def test_cards_that_were_refused_while_bets_were_open_count_as_seen(tmp_path):
    with running(tmp_path, "rounds.betting_seconds=600") as floor:
        floor.ask("round")
        with full_disk(floor):
            floor.read("9S", "2H")
        assert floor.ask("rescan").accepted
        assert floor.state["phase"] == "dealing"


@pytest.mark.parametrize(("speed", "doubts"), [(1, [["stall"]]), (2, [])])
def test_a_stall_reaches_the_table_only_in_real_time(tmp_path, speed, doubts):
    with running(
        tmp_path, "rounds.open=first-card", "rounds.confirm=irregular", speed=speed
    ) as floor:
        floor.read(PLAYER_NATURAL[0], readings.Stall(400), *PLAYER_NATURAL[1:])
        assert [data["doubts"] for data in floor.data("round.doubted")] == doubts


def test_a_witness_gets_no_beep_no_log_line_and_no_picture(tmp_path, caplog):
    witness = ("devices.scanner.port=COM1", "devices.shoe.port=COM2", "devices.shoe.role=witness")
    with running(tmp_path, *AT_ONCE, *witness) as floor:
        floor.read("9S", readings.NoRead(False, b"the dealer's card"))
        floor.signals.clear()
        floor.read("9S", "XX", readings.NoRead(True, b"the witness's card"), device="shoe")
        floor.ask("defective")
        assert floor.table.picture() == b"the dealer's card"
        with full_disk(floor):
            floor.read("2H", device="shoe")
        assert floor.signals == [] and "code table" not in caplog.text


def test_a_table_that_is_stuck_is_known_to_be_so(tmp_path):
    with running(tmp_path) as floor:
        stall = threading.Event()
        floor.table.listen(lambda _: stall.wait(PATIENCE))
        floor.table.post(Notice("the table's thread stops here"))
        wait_until(lambda: floor.table.seconds_unresponsive() > 0.2)
        stall.set()
        wait_until(lambda: floor.table.seconds_unresponsive() < 0.2)


def test_a_bug_in_the_table_pauses_the_round_instead_of_ending_the_thread(tmp_path, monkeypatch):
    def apply_badly(table, given, now, apply=Table.apply):
        events = apply(table, given, now)
        if getattr(given, "payload", "") == "2H":
            raise KeyError("2H")
        return events

    monkeypatch.setattr(Table, "apply", apply_badly)
    with running(tmp_path, *AT_ONCE) as floor:
        floor.read("9S", "2H")
        wait_until(lambda: floor.state["incident"])
        assert (floor.state["player"]["cards"], floor.state["banker"]["cards"]) == (["9S"], [])


def test_a_listener_that_fails_disturbs_no_other(tmp_path):
    with running(tmp_path, *AT_ONCE) as floor:
        heard = []
        floor.table.listen(lambda _: 1 / 0)
        floor.table.listen(heard.append)
        floor.read(*PLAYER_NATURAL)
        assert floor.data("round.result") and heard[-1].fault is None


def test_the_scanner_is_told_of_a_rejected_scan_but_not_of_a_repeat(tmp_path):
    with running(tmp_path, *AT_ONCE, "scans.repeat_ms=60000") as floor:
        floor.read("9S", "9S", "XX", "CMD-CONFIRM")
        assert floor.signals == [True, False, False]


def test_unknown_codes_and_notices_are_logged_unless_cards_are_secret(tmp_path, caplog):
    with running(tmp_path, *SEALED) as floor:
        floor.read("0451", readings.Notice("low battery"))
        floor.ask("round")
        floor.read("QH?", readings.Notice("cut off: QH"))
    assert "0451" in caplog.text and "low battery" in caplog.text
    assert "QH" not in caplog.text


def test_the_picture_is_of_the_card_that_raised_the_incident_and_goes_with_it(tmp_path):
    with running(tmp_path, *AT_ONCE) as floor:
        floor.read("9S", readings.NoRead(True, b"the worn card"), readings.NoRead(True, b"another"))
        assert floor.table.picture() == b"the worn card"
        floor.ask("enter 2H")
        floor.ask("defective")
        assert floor.table.picture() is None


def test_there_is_no_picture_while_bets_are_open(tmp_path):
    with running(tmp_path, *SEALED) as floor:
        floor.ask("round")
        floor.read(readings.NoRead(True, b"a sealed card"))
        assert floor.state["incident"] and floor.table.picture() is None
