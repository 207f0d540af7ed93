"""The fault campaign: compares what the table published with the cards really dealt."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from simulators import rule
from simulators.mistakes import FLIPPED_BIT, ON_THE_LINE, Faults
from simulators.steps import Dealt
from simulators.witness import WITNESS_MISTAKES
from table_controller.contract import events
from table_controller.contract.events import Data
from table_controller.contract.inputs import Scan
from table_controller.contract.payloads import face_of
from table_controller.settings.configure import configure
from table_controller.settings.model import Settings
from table_controller.simulation.virtual import VirtualTable

Outcome = Literal["caught before", "caught after", "harmless", "wrong, untold"]
OUTCOMES: tuple[Outcome, ...] = ("caught before", "caught after", "harmless", "wrong, untold")
FAULT_FREE, TWO_MISTAKES, BOTH_READERS = "none", "two mistakes", "a mistake, and the witness's"

_TROUBLE = (events.IncidentOpened, events.ScanRejected, events.CommandRefused)


@dataclass
class Tally:
    """Hands are keyed by mistake name, or by FAULT_FREE, TWO_MISTAKES or BOTH_READERS."""

    results: int = 0
    hands: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[tuple[str, Outcome]] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)  # hands that waited for `confirm`
    # Undetected wrong results, by the hand's mistakes. Those where both readers made the same
    # error count in `erred_alike` instead.
    untold: Counter[tuple[str, ...]] = field(default_factory=Counter)
    erred_alike: int = 0
    twins: int = 0  # fault-free hands with two equal cards in a row
    late_alarms: int = 0  # stray or misread cards detected later, as one copy too many
    failures: list[str] = field(default_factory=list)  # invariant violations, with their seeds


def run_campaign(settings: Settings, seed: int, rounds: int, tally: Tally | None = None) -> Tally:
    """Plays what `simulate --faults` writes for this seed, and adds it to the tally."""
    tally = tally or Tally()
    table = VirtualTable(settings, seed, Faults())
    referee = Referee(tally, table.house.unique_codes)
    codes = configure(settings).codes
    told: list[Data] = []
    read: set[str | None] = set()
    results_before = tally.results

    def fail(what: str) -> None:
        enough = tally.results - results_before + 1  # a hand that fails may have no result
        tally.failures.append(f"--seed {seed} --rounds {enough}: {what}")

    try:
        for step, _, inputs, published in table.play(rounds):
            if published:
                told += [event.data for event in published]
            for _, scan in inputs:
                if type(scan) is Scan:
                    read.add(face_of(scan.payload, codes))
            if isinstance(step, Dealt):
                if failure := referee.judge(step, told, read):
                    fail(failure)
                told, read = [], set()
    except Exception as error:
        fail(repr(error))
    return tally


class Referee:
    def __init__(self, tally: Tally, unique_codes: bool = False) -> None:
        self._tally, self._unique_codes = tally, unique_codes
        self._surplus: set[str | None] = set()  # cards that this shoe may have counted too often
        self._line_was_noisy = False

    def judge(self, hand: Dealt, told: list[Data], read: set[str | None]) -> str | None:
        """Counts one hand. Returns a message if it violates an invariant."""
        tally, name = self._tally, _name_of(hand.mistakes)
        if any(type(data) is events.ShoeStarted for data in told):
            self._surplus.clear()
        results = [data for data in told if type(data) is events.RoundResult]
        wrong = [result for result in results if hand.stray or not _is_true(result, hand)]
        tally.results += len(results)
        tally.hands[name] += 1
        tally.asked[name] += hand.asked
        line_was_noisy = self._line_was_noisy
        self._line_was_noisy = any(each in ON_THE_LINE for each in hand.mistakes)
        if not hand.mistakes:
            if line_was_noisy:  # a driver reports a garbled scan only after its retry times out
                told = [data for data in told if not _is_failed_read(data)]
            return self._judge_fault_free(hand, told, results, wrong)

        self._note_surplus(hand, told, wrong, read)
        tally.outcomes[name, outcome := _outcome(hand, told, wrong)] += 1
        if outcome == "wrong, untold" and hand.erred_alike:
            tally.erred_alike += 1
        elif outcome == "wrong, untold":
            tally.untold[hand.mistakes] += 1
        voided = {data.round_id for data in told if type(data) is events.RoundVoided}
        if voided - {result.round_id for result in wrong}:
            return f"{name}: a true result was voided"
        return None

    def _judge_fault_free(
        self,
        hand: Dealt,
        told: list[Data],
        results: list[events.RoundResult],
        wrong: list[events.RoundResult],
    ) -> str | None:
        trouble = [data for data in told if isinstance(data, _TROUBLE)]
        if wrong:
            return f"a wrong result in a fault-free hand: {wrong[0]}"
        if trouble and self._is_late_alarm(trouble[0], hand):
            self._tally.late_alarms += 1
        elif trouble:
            return f"a false alarm: {trouble[0]}"
        elif len(results) != 1:
            return f"{len(results)} results for a fault-free hand"
        cards = [data.card for data in told if type(data) is events.CardDealt]
        self._tally.twins += any(map(str.__eq__, cards, cards[1:]))
        return None

    def _is_late_alarm(self, alarm: Data, hand: Dealt) -> bool:
        impossible = isinstance(alarm, events.IncidentOpened) and alarm.kind == "impossible_card"
        return impossible and not self._surplus.isdisjoint(hand.player + hand.banker)

    def _note_surplus(
        self, hand: Dealt, told: list[Data], wrong: list[events.RoundResult], read: set[str | None]
    ) -> None:
        if hand.stray:
            self._surplus.add(hand.stray)
        if FLIPPED_BIT in hand.mistakes and self._unique_codes:
            self._surplus.update(hand.player + hand.banker)  # one copy's code may become another's
        # The table counts every card of a voided result, and an overdrawn one that is burned.
        overdraw = any(type(d) is events.IncidentOpened and d.kind == "overdraw" for d in told)
        if wrong or (overdraw and self._line_was_noisy):
            self._surplus |= read


def _name_of(mistakes: tuple[str, ...]) -> str:
    if len(mistakes) > 1:
        return BOTH_READERS if mistakes[-1] in WITNESS_MISTAKES else TWO_MISTAKES
    return mistakes[0] if mistakes else FAULT_FREE


def _is_failed_read(data: Data) -> bool:
    return type(data) is events.ScanRejected and data.reason == "no_read"


def _is_true(result: events.RoundResult, hand: Dealt) -> bool:
    """Whether the result's cards, totals and winner match the hand really dealt."""
    player, banker = hand.player, hand.banker
    return (
        (result.player.cards, result.banker.cards) == (player, banker)
        and (result.player.total, result.banker.total) == (rule.points(player), rule.points(banker))
        and result.winner == rule.winner(player, banker)
    )


def _outcome(hand: Dealt, told: list[Data], wrong: list[events.RoundResult]) -> Outcome:
    voided = {data.round_id for data in told if type(data) is events.RoundVoided}
    if any(result.round_id not in voided for result in wrong):
        return "wrong, untold"
    if wrong:
        return "caught after"
    after_result = False
    for data in told:
        after_result |= type(data) is events.RoundResult
        change_due = type(data) is events.ChangeDue and data.reason != "age"
        if change_due or type(data) is events.IncidentOpened:
            return "caught after" if after_result and not hand.corrected else "caught before"
    return "caught before" if hand.corrected else "harmless"
