"""Adds up what a replay found, for its closing summary and its exit status."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

from table_controller.codes.tables import NAMED, load_codes
from table_controller.contract import events
from table_controller.contract.events import Event
from table_controller.contract.inputs import Input, Scan
from table_controller.table import doubts
from table_controller.table.commands.vocabulary import COMMANDS
from table_controller.table.state import RoundState, State

MOST_LISTED = 10_000
MOST_STRANGERS = 5
COUNTED = {
    *("shoe.started", "round.result", "round.cancelled", "round.voided"),
    *("scan.rejected", "incident.opened", "command.refused", "witness.reported"),
}


class Audit:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._winners: Counter[str] = Counter()
        self._rejected: Counter[str] = Counter()
        self._verdicts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._findings: list[str] = []
        self._strangers: dict[str, str] = {}  # unknown code -> where first seen

    def add(self, event: Event, line: int, told: Input) -> None:
        """Counts an event. `line` is its input's line in the log, or 0 for raw bytes."""
        self._counts[event.type] += 1
        place = f"line {line}" if line else f"event {int(event.sequence)}"
        match event.data:
            case events.RoundResult(winner=winner):
                self._winners[winner] += 1
            case events.ScanRejected(reason=reason):
                self._rejected[reason] += 1
                strange = reason == "unknown_code" and len(self._strangers) < MOST_STRANGERS
                if strange and isinstance(told, Scan):
                    self._strangers.setdefault(told.payload, place)
            case events.WitnessReported(device=device, verdict=verdict):
                self._verdicts[device][verdict] += 1
            case events.IncidentOpened(shoe=shoe, round=number, kind=kind):
                self._find(place, shoe, number, kind)
            case events.CommandRefused(shoe=shoe, round=number, command=command, reason=reason):
                self._find(place, shoe, number, f"`{command}` refused: {reason}")

    def found_trouble(self, state: State) -> bool:
        return bool(self._counts["incident.opened"] or state.round)

    def summary(self, state: State) -> Iterator[str]:
        counts, winners = self._counts, self._winners
        yield (
            f"{_many(winners.total(), 'result')} (Player {winners['player']}, "
            f"Banker {winners['banker']}, Tie {winners['tie']}) "
            f"in {_many(counts['shoe.started'], 'shoe')}, {counts['round.cancelled']} cancelled, "
            f"{counts['round.voided']} voided, {_many(counts['incident.opened'], 'incident')}."
        )
        yield from self._findings
        if unlisted := counts["incident.opened"] + counts["command.refused"] - len(self._findings):
            yield f"  and {unlisted} more"
        if self._rejected:
            reasons = ", ".join(f"{count} {reason}" for reason, count in self._rejected.items())
            yield f"Scans not taken: {reasons}."
        for device, verdicts in self._verdicts.items():
            counted = ", ".join(f"{verdicts[each]} {each}" for each in get_args(events.Verdict))
            yield f"Verdicts of the witness {device}: {counted}."
        yield from self._unknown_codes()
        if current := state.round:
            why = _why_unfinished(current, state.rules.confirm)
            yield f"Round {current.key[1]} of shoe {current.key[0]} is unfinished{why}."
        if state.change_reasons and state.shoe.stage == "ended" and counts["command.refused"]:
            yield "New cards are due, so only `!shoe new-cards` starts the next shoe."
        elif state.incident:
            yield (
                f"The table is still held ({state.incident.kind}). "
                "--keep-going closes an incident at the next !round or !shoe."
            )

    def _unknown_codes(self) -> Iterator[str]:
        for code, place in self._strangers.items():
            is_command = code.lower().partition(" ")[0] in COMMANDS
            hint = ". A command starts with !" if is_command else ""
            yield f"  {place}: unknown code {code!r}{hint}"
        codes = {code.upper() for code in self._strangers}
        fitting = [name for name in NAMED if codes and codes <= load_codes(name).keys()]
        for name in fitting:
            yield f"These codes fit another code table: --set cards.codes={name}"
        if len(codes) > 1 and not (fitting or self._winners):
            yield "If these are cards, the code table lacks them: --set cards.codes=FILE.csv"

    def _find(self, place: str, shoe: int, number: int | None, what: str) -> None:
        if len(self._findings) < MOST_LISTED:
            where = f"shoe {shoe}" if number is None else f"shoe {shoe}, round {number}"
            self._findings.append(f"  {place}: {what} ({where})")


def _why_unfinished(current: RoundState, confirm: str) -> str:
    if current.awaits_witnesses:
        return ": its result waits for the witnesses"
    if current.awaits_dealer and confirm == "call":
        return ": its result waits for the dealer's `call`"
    if current.awaits_dealer:
        named = ", ".join(doubts.names(current, confirm))
        return ": its result waits for `confirm`" + (f" ({named})" if named else "")
    return f": {current.next.title()} is owed a card" if current.next else ""


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)
