"""The fault campaign: compares what the table published with the cards really dealt."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from simulators import rule
from simulators.faults import Faults
from simulators.habits import CAREFUL, Habits
from simulators.mistakes import FLIPPED_BIT, MISREAD, ON_THE_LINE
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
    asked: Counter[str] = field(default_factory=Counter)  # hands that waited for the dealer
    # Undetected wrong results, by the hand's mistakes. Those where both sources made the same
    # error count in `erred_alike` instead.
    untold: Counter[tuple[str, ...]] = field(default_factory=Counter)
    erred_alike: int = 0
    paid_alike: int = 0  # results with a wrong card that changes no payout
    managers: Counter[str] = field(default_factory=Counter)  # hands that needed a manager
    twins: int = 0  # fault-free hands with two equal cards in a row
    late_alarms: int = 0  # stray or misread cards detected later, as one copy too many
    failures: list[str] = field(default_factory=list)  # invariant violations, with their seeds


def run_campaign(
    settings: Settings, seed: int, rounds: int, tally: Tally | None = None, habits: Habits = CAREFUL
) -> Tally:
    """Plays what `simulate --faults` writes for this seed, and adds it to the tally."""
    tally = tally or Tally()
    table = VirtualTable(settings, seed, Faults(habits=habits))
    referee = Referee(tally, table.house.unique_codes, habits)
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
    def __init__(self, tally: Tally, unique_codes: bool = False, habits: Habits = CAREFUL) -> None:
        self._tally, self._unique_codes, self._habits = tally, unique_codes, habits
        self._surplus: set[str | None] = set()  # cards that this shoe may have counted too often
        self._line_was_noisy = False
        self._was_inexact = self._is_either_inexact = False

    def judge(self, hand: Dealt, told: list[Data], read: set[str | None]) -> str | None:
        """Counts one hand. Returns a message if it violates an invariant."""
        tally, name = self._tally, _name_of(hand.mistakes)
        if any(type(data) is events.ShoeStarted for data in told):
            self._surplus.clear()
        results = [data for data in told if type(data) is events.RoundResult]
        untrue = [each for each in results if hand.stray or hand.is_old or not _is_true(each, hand)]
        # A call vouches for what is paid. It cannot tell a king from a queen.
        harmless = [
            each for each in untrue if "call" in each.checked_by and _pays_alike(each, hand)
        ]
        wrong = [each for each in untrue if each not in harmless]
        tally.paid_alike += len(harmless)
        tally.managers[name] += hand.needed_manager
        tally.results += len(results)
        tally.hands[name] += 1
        tally.asked[name] += hand.asked
        is_inexact = any(not _is_true(each, hand) for each in results)
        self._is_either_inexact, self._was_inexact = is_inexact or self._was_inexact, is_inexact
        line_was_noisy = self._line_was_noisy
        self._line_was_noisy = any(each in ON_THE_LINE for each in hand.mistakes)
        if not hand.mistakes:
            if line_was_noisy:  # a driver reports a garbled scan only after its retry times out
                told = [data for data in told if not _is_failed_read(data)]
            return self._judge_fault_free(hand, told, results, wrong)

        self._note_surplus(hand, told, untrue, read)
        tally.outcomes[name, outcome := _outcome(hand, told, wrong)] += 1
        # If an old card is misread as one that pays the same, scans and call both take it for new.
        misread_old = hand.is_old and self._is_either_inexact
        if outcome == "wrong, untold" and (hand.erred_alike or misread_old):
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
        trouble = [data for data in trouble if not self._is_no_false_alarm(data)]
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

    def _is_no_false_alarm(self, alarm: Data) -> bool:
        """A miscall, a needless `confirm`, or a hand that is like the last by chance."""
        if isinstance(alarm, events.IncidentOpened):
            return alarm.kind == "hand_repeats" or (
                alarm.kind == "call_disagrees" and self._habits.miscalls > 0
            )
        return isinstance(alarm, events.CommandRefused) and self._habits != CAREFUL

    def _is_late_alarm(self, alarm: Data, hand: Dealt) -> bool:
        impossible = isinstance(alarm, events.IncidentOpened) and alarm.kind == "impossible_card"
        return impossible and not self._surplus.isdisjoint(hand.player + hand.banker)

    def _note_surplus(
        self, hand: Dealt, told: list[Data], wrong: list[events.RoundResult], read: set[str | None]
    ) -> None:
        if hand.stray:
            self._surplus.add(hand.stray)
        cancels = [data.reason for data in told if type(data) is events.RoundCancelled]
        # A cancelled round's cards stay counted, whether or not they were read right.
        is_given_up = "manual" in cancels or hand.is_off_rule
        if is_given_up or (hand.is_old and cancels != ["hand_repeats"]):
            self._surplus |= read
        if {FLIPPED_BIT, MISREAD} & {*hand.mistakes} and self._unique_codes:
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


def _pays_alike(result: events.RoundResult, hand: Dealt) -> bool:
    paid = rule.facts(result.player.cards), rule.facts(result.banker.cards)
    return not (hand.stray or hand.is_old) and paid == (
        rule.facts(hand.player),
        rule.facts(hand.banker),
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
