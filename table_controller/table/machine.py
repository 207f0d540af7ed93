"""The table's state machine: inputs go in, and events come out. It has no clock and no I/O."""

from collections.abc import Callable
from typing import Any

import msgspec

from table_controller.contract.documents import StateDocument
from table_controller.contract.events import Event
from table_controller.contract.inputs import (
    Abandon,
    Broker,
    ClockAhead,
    Command,
    Configure,
    Felt,
    Input,
    Link,
    Notice,
    Report,
    Scan,
    Stall,
    Start,
    Takeover,
    Tick,
    Unheard,
)
from table_controller.game.cards import DECK
from table_controller.game.roads import ShoeResult
from table_controller.table import doubts, state_document, timers
from table_controller.table.commands.vocabulary import closing_commands, obey
from table_controller.table.context import TableContext
from table_controller.table.devices import broker, electronic_shoe, outages, scanner, witnesses
from table_controller.table.play import rounds, shoe_hand, shoes
from table_controller.table.state import Shoe, State
from table_controller.words import Phrase

Results = tuple[int, tuple[ShoeResult, ...]]


def _abandon(table: TableContext, abandon: Abandon) -> None:
    state = table.state
    kind = state.incident and state.incident.kind
    obey(table, Command("cancel", by=abandon.by))
    state.change_reasons = [reason for reason in state.change_reasons if reason != kind]


def _on_clock(table: TableContext, clock: ClockAhead) -> None:
    table.state.clock_ahead_ms = clock.ms


_ON_INPUT: dict[type[Input], Callable[[TableContext, Any], None]] = {
    Scan: scanner.on_scan,
    Command: obey,
    Report: electronic_shoe.on_report,
    Link: outages.on_link,
    Broker: broker.on_broker,
    Unheard: broker.on_unheard,
    Takeover: broker.on_takeover,
    ClockAhead: _on_clock,
    Start: outages.on_start,
    Configure: shoes.on_settings,
    Abandon: _abandon,
    Notice: outages.on_notice,
    Stall: outages.on_stall,
    Felt: lambda table, felt: None,
    Tick: lambda table, tick: None,
}
# These are harmless, or record their own doubts. Any other input makes a hand irregular.
_WEIGHED = {Scan, Command, Report, Link, Broker, Start, Configure, Abandon, Notice, Stall, Tick}
_WEIGHED |= {Unheard, Takeover, ClockAhead}
_encode = msgspec.json.Encoder().encode


class Table:
    def __init__(
        self,
        table_id: str,
        stream: str,
        configure: Configure,
        saved: bytes | None = None,
        origin: str | None = None,
    ) -> None:
        """`origin` makes a replay give the round ids of the table that was exported."""
        rules = configure.rules
        state = (
            msgspec.json.decode(saved, type=State) if saved else State(rules, Shoe(1, rules.game))
        )
        self._context = TableContext(
            table_id,
            stream,
            origin or f"{table_id}.{stream}",
            state,
            configure.codes,
            closing_commands,
        )
        self.state = state
        self._timer = timers.next_timer(state)
        self._results: Results = (0, ())
        self._results_mark: object = None

    def apply(self, told: Input, now: int | None = None) -> list[Event]:
        """Timers that are due by `now` fire first, each at its own time."""
        context, state = self._context, self.state
        events = context.events = []
        context.refusal, context.urgent = None, False
        state.inputs += 1
        if now is not None:
            # Timers that expired while the controller was down fire at the restart's time.
            if self._timer and self._timer[0] <= now and not isinstance(told, Start):
                self._fire_timers(now)
            if state.now is None or now > state.now:
                state.now = now

        if state.rules.witnesses and (witness := witnesses.witness_of(state, told)):
            witnesses.on_input(context, witness, told)
        else:
            if type(told) not in _WEIGHED:
                doubts.record(state, "unexpected")
            _ON_INPUT[type(told)](context, told)
        self._settle()
        if self._timer and state.now is not None and self._timer[0] <= state.now:
            self._fire_timers(state.now)
        return events

    def named_round(self, name: str) -> tuple[int, int] | None:
        return self._context.named_round(name)

    def save(self) -> bytes:
        return _encode(self.state)

    def document(self) -> StateDocument:
        return state_document.state_document(self._context)

    @property
    def is_urgent(self) -> bool:
        """Whether the latest input stopped betting early. Apply `Unheard` if publishing is slow."""
        return self._context.urgent

    @property
    def refusal(self) -> Phrase | None:
        """Why the latest input's command was refused."""
        return self._context.refusal

    @property
    def deadline(self) -> int | None:
        """When something next happens by itself."""
        return self._timer[0] if self._timer else None

    @property
    def now(self) -> int | None:
        return self.state.now

    @property
    def sequence(self) -> int:
        return self.state.sequence

    @property
    def inputs(self) -> int:
        return self.state.inputs

    @property
    def withheld_from(self) -> int | None:
        """The first input that could give away a card on which bets may yet be placed."""
        state, current = self.state, self.state.round
        if current and current.bets_open:
            return min(current.opened_input, state.loose_since or current.opened_input)
        unseen = state.rules.seal or state.electronic
        witnessed = any(each.reads or each.early for each in state.sightings.values())
        is_secret = witnessed or (unseen and (state.shoe.kept or state.incident))
        return state.loose_since if is_secret else None

    @property
    def results(self) -> Results:
        """What the roads show. They clear once the shoe's last result has been shown."""
        state, shoe = self.state, self.state.shoe
        cleared = shoe.stage == "ended" and state_document.phase_of(state) != "result"
        standing = 0 if cleared else [played.voided for played in shoe.results].count(False)
        mark = (shoe.number, len(shoe.results), standing)
        if mark != self._results_mark:
            self._results_mark = mark
            self._results = (shoe.number, () if cleared else shoes.standing_results(shoe))
        return self._results

    def cards_left(self) -> dict[str, int]:
        """The cards that have not been seen: a whole shoe, if none is in play."""
        seen = self.state.shoe.seen if self.state.shoe.in_play else {}
        decks = state_document.game_in_view(self.state).decks
        return {card: max(0, decks - seen.get(card, 0)) for card in DECK}

    def _settle(self) -> None:
        context, state, current = self._context, self.state, self.state.round
        if state.incident or state.takeover_due or (current and current.unheard):
            broker.follow(context)
        if current and current.from_shoe:
            shoe_hand.follow(context, current, current.from_shoe)
        elif current and current.sealed:
            rounds.deal_sealed(context, current)
        if state.rules.witnesses or state.witnessed_round:
            witnesses.follow(context)
        if state.round is None:
            rounds.tidy_up(context)
        self._timer = timers.next_timer(state)

    def _fire_timers(self, until: int) -> None:
        state = self.state
        while self._timer and self._timer[0] <= until:
            due, action = self._timer
            state.now = max(due, state.now or due)
            action(self._context)
            self._settle()
