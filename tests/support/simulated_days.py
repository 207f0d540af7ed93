"""Simulated play with faults, into a real journal, and the simulation's own count of it.

The count goes by what the staff did, and by the screen that they saw. It reads no event but the
witnesses' verdicts, which no screen shows.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle

from msgspec.structs import replace

from simulators.dealer import SECONDS_TO_SHUFFLE
from simulators.faults import Faults
from simulators.steps import IN_PLAY, Dealt, Say, Wait
from table_controller.contract.inputs import Command, Scan, Tick
from table_controller.contract.payloads import face_of, says_no_read
from table_controller.contract.times import parse_time
from table_controller.journal.writer import Journal
from table_controller.runtime.recorder import Recorder
from table_controller.settings.configure import configure
from table_controller.simulation.virtual import VirtualTable

DEALERS = ("Mia", "=Jonas", "Wei")
HANDS_IN_A_SHIFT = 25
REST_SECONDS = 13 * 3600


@dataclass
class SeenRound:
    opened: int
    shoe: int
    dealer: str
    outcome: str = "unfinished"
    hands: tuple = ()
    counts: Counter = field(default_factory=Counter)
    doubts: set = field(default_factory=set)
    verdicts: Counter = field(default_factory=Counter)


class Onlooker:
    """Stands in for the simulation's table, and hands each input on to a journal's."""

    def __init__(self, recorder):
        self._recorder, self._codes = recorder, recorder.configure.codes
        self.rounds, self.incidents, self.voids, self.changes = {}, [], [], []
        self.between_rounds = []  # (time, dealer, what)
        self.by = "dealer"
        self._screen = self.document()

    def __getattr__(self, name):
        return getattr(self._recorder.table, name)

    def apply(self, told, now):
        events = []
        while isinstance(told, Tick) and (self.deadline or now) < now:  # it looks at each timer
            events += self._apply(told, self.deadline)
        return events + self._apply(told, now)

    def _apply(self, told, now):
        if isinstance(told, Command):
            told = replace(told, by=self.by)
        events = self._recorder.apply(told, now)
        before, self._screen = self._screen, self.document()
        given = told if isinstance(told, Command) and self.refusal is None else None
        self._watch_round(before, self._screen, given, now)
        self._watch_incident(before, self._screen, given, now)
        self._watch_cards(before, self._screen, given, now)
        self._watch_scan(before, told, now)
        for data in (event.data for event in events if event.type == "witness.reported"):
            self.rounds[data.round_id].verdicts[data.device, data.verdict] += 1
        return events

    def _watch_round(self, before, screen, given, now):
        if screen.round_id and screen.round_id not in self.rounds:
            self.rounds[screen.round_id] = SeenRound(now, screen.shoe, screen.dealer)
        name = given and given.name
        if name == "cancel" and before.phase in IN_PLAY:
            self.rounds[before.round_id].outcome = "cancelled"
        elif name == "void":
            round_id, _, note = given.argument.partition(" ")
            self.rounds[round_id].outcome = "voided"
            self.voids.append((round_id, given.by, note or None))
        elif name == "rescan":
            self.rounds[before.round_id].counts["rescans"] += 1
        if (seen := self.rounds.get(screen.round_id)) is None:
            return
        if not before.doubts:  # those for which the dealer is asked, and not any that follow
            seen.doubts.update(screen.doubts)
        if screen.winner and seen.outcome == "unfinished":
            seen.outcome, seen.hands = "result", (screen.player.cards, screen.banker.cards)

    def _watch_incident(self, before, screen, given, now):
        was, is_now = (each.incident and each.incident.incident for each in (before, screen))
        if was and was != is_now:
            self.incidents[-1] |= {"closed": now, "by": given.by if given else "controller"}
        if is_now and was != is_now:
            kind = screen.incident.kind
            self.incidents.append({"kind": kind, "opened": now, "dealer": screen.dealer})

    def _watch_cards(self, before, screen, given, now):
        if screen.card_change_due and not before.card_change_due:
            # In a stall, the cards come of age before the next look at the screen.
            is_age = screen.card_change_due == "age"
            due = min(now, parse_time(before.card_change_at)) if is_age else now
            self.changes.append({"reason": screen.card_change_due, "due": due, "rounds": 0})
        if screen.card_change_due and screen.round_id not in (None, before.round_id):
            self.changes[-1]["rounds"] += 1
        if before.card_change_due and not screen.card_change_due:
            self.changes[-1]["made"] = now

    def _watch_scan(self, before, told, now):
        is_dealt = isinstance(told, Scan) and told.device not in before.witnesses
        if is_dealt and face_of(told.payload, self._codes) is None:
            what = "failed_reads" if says_no_read(told.payload) else "unknown_codes"
            if before.phase in IN_PLAY:
                self.rounds[before.round_id].counts[what] += 1
            else:
                self.between_rounds.append((now, before.dealer, what))


def play_days(folder, settings, seed, results):
    """Three dealers take turns, and the table rests for hours after every other shoe."""
    virtual = VirtualTable(settings, seed, Faults())
    journal = Journal(folder, settings.table.id)
    recorder = Recorder(journal, configure(settings))
    virtual._table = onlooker = Onlooker(recorder)
    take, dealers, hands = virtual._take, cycle(DEALERS), 0

    def take_as_its_speaker(step):
        onlooker.by = "ana" if isinstance(step, Say) and step.manager else "dealer"
        take(step)

    virtual._take = take_as_its_speaker
    virtual._take(Say(f"dealer {next(dealers)}"))
    for beat in virtual.play(results):
        if beat.step == Wait(SECONDS_TO_SHUFFLE) and virtual.look().shoe % 2:
            virtual._take(Wait(REST_SECONDS))
        elif isinstance(beat.step, Dealt):
            hands += 1
            if hands % HANDS_IN_A_SHIFT == 0:
                virtual._take(Say(f"dealer {next(dealers)}"))
    onlooker.events = recorder.commit()
    journal.close()
    return onlooker
