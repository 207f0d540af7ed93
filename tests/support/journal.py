"""Deals into a real journal on a virtual clock, with no thread, port or broker."""

import json
import random
import sqlite3
from contextlib import closing, redirect_stderr, redirect_stdout
from tempfile import TemporaryFile
from typing import NamedTuple
from unittest.mock import patch

from table_controller.cli.main import main
from table_controller.contract.inputs import Broker, Command, Link, Scan, Start, Tick
from table_controller.contract.times import parse_time
from table_controller.game.cards import DECK
from table_controller.journal.database import FILE_NAME
from table_controller.journal.writer import Journal
from table_controller.runtime.recorder import Recorder
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers
from table_controller.table.commands.vocabulary import parse_command

NOON = parse_time("2026-03-01 12:00")
PLAYER_NATURAL = ("9S", "2H", "KD", "3C")
CARDS_BEHIND_THE_CUT = 14


def settings_of(*pairs):
    return Layers.read(None, ["rounds.confirm=doubtful", *pairs]).settings()


def tamper(folder, script):
    with closing(sqlite3.connect(folder / FILE_NAME)) as db:
        db.executescript(script)


class Dealer:
    """`events` holds all that was committed, as published."""

    def __init__(self, folder, *settings, now=NOON, seed=1):
        self.folder, self.now, self.events = folder, now, []
        self.commit_each = True
        self._random = random.Random(seed)
        self._start(settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.journal.close()

    @property
    def table(self):
        return self.recorder.table

    @property
    def state(self):
        return self.table.document()

    def of_type(self, kind):
        return [event for event in map(json.loads, self.events) if event["type"] == kind]

    def restart(self, *settings):
        self.journal.close()
        self._start(settings)

    def give(self, given, after_ms=0):
        self.wait(after_ms)
        self.recorder.apply(given, self.now)
        if self.commit_each:
            self.events += self.recorder.commit()

    def wait(self, ms):
        until = self.now + ms
        while ms and (deadline := self.table.deadline) is not None and deadline <= until:
            self.now = deadline
            self.give(Tick())
        self.now = until

    def scan(self, *payloads):
        for payload in payloads:
            self.give(Scan(payload, "scanner"), after_ms=2000)

    def command(self, text, by="maria", **more):
        self.give(Command(*parse_command(text), by=by, **more), after_ms=100)
        assert self.table.refusal is None, self.table.refusal

    def close_bets(self):
        """Waits for the next round, and for its bets to close."""
        if self.state.phase == "waiting":
            self.command("round", by="dealer")
        while self.state.phase != "dealing":
            self.wait(self.table.deadline - self.now)

    def deal(self, *cards):
        self.close_bets()
        self.scan(*cards)

    def deal_shoe(self, rounds=None):
        """A shuffled shoe down to its cutting card, or to one that comes out in round `rounds`."""
        self.command("shoe new-cards" if self.state.card_change_due else "shoe", by="dealer")
        cards = self._random.sample([*DECK] * 8, 8 * len(DECK))
        while self.state.phase != "shuffling":
            self.close_bets()
            while (state := self.state).phase == "dealing":
                if not state.last_hand and (
                    len(cards) <= CARDS_BEHIND_THE_CUT or state.round == rounds
                ):
                    self.scan("CUT")
                self.scan(cards.pop())
            if state.phase == "confirming":
                self.command("confirm", by="dealer")
            self.wait(3000)

    def deliver_all(self):
        self.journal.outbox.mark_delivered(self.journal.last.sequence)
        self.journal.save_delivered()

    def _start(self, pairs):
        settings = settings_of(*pairs)
        self.journal = Journal(self.folder, settings.table.id)
        self.journal.reader.db.execute("PRAGMA synchronous = OFF")  # no power is cut here
        self.recorder = Recorder(self.journal, configure(settings))
        for given in (
            Start(("scanner",)),
            self.recorder.configure,
            Broker(True),
            Link("scanner", True),
        ):
            self.give(given)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments):
    """Runs `table-controller` in this process, which is quicker than `controller.cli`."""
    with (
        TemporaryFile("w+", encoding="utf-8") as out,
        TemporaryFile("w+", encoding="utf-8") as err,
        patch("sys.argv", ["table-controller", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        status = 0
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
        out.seek(0)
        err.seek(0)
        return Outcome(status, out.read(), err.read())


def meaning(events):
    """What a replay has to reproduce."""
    return [(event["type"], event["time"], event["data"]) for event in map(json.loads, events)]


def replayed(log, folder):
    (folder / "export.log").write_text(log)
    outcome = command("replay", folder / "export.log", "--format", "events")
    assert outcome.status < 2, outcome.err
    return meaning(outcome.out.splitlines())
