"""Plays the simulated staff against a real table on a virtual clock, as fast as it will go."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from drivers.readings import Reading
from simulators.dealer import Dealer
from simulators.faults import NO_FAULTS, Faults
from simulators.steps import Dealt, Freeze, ReadElsewhere, Say, Step, Wait, Watch, Witnessed
from table_controller.contract.documents import StateDocument
from table_controller.contract.events import Event, RoundResult
from table_controller.contract.inputs import Command, Input, Report, Scan, Stall, Tick
from table_controller.contract.times import parse_time
from table_controller.errors import InputError
from table_controller.scanlog.device_inputs import input_of
from table_controller.scanlog.replay import STREAM
from table_controller.settings.configure import configure
from table_controller.settings.model import Settings
from table_controller.simulation.house import house_of, simulated_device, simulated_witness
from table_controller.simulation.wire import wire_of
from table_controller.table.commands.vocabulary import parse_command
from table_controller.table.machine import Table

START = parse_time("2026-03-01T12:00:00Z")
SECOND_READER = "spare"
MAX_STEPS_PER_HAND = 1000
MAX_HANDS_WITHOUT_RESULT = 50


class Stuck(InputError):
    """The staff cannot bring the table to a result."""


class Beat(NamedTuple):
    """One step, with the inputs and events it caused."""

    step: Step
    seconds: float
    inputs: list[tuple[int, Input]]  # each with its time; the clock's ticks are left out
    events: list[Event]


class VirtualTable:
    def __init__(
        self, settings: Settings, seed: int, faults: Faults = NO_FAULTS, command_cards: bool = False
    ) -> None:
        self.house = replace(house_of(settings, command_cards), virtual=True)
        devices = dict(filter(None, [simulated_device(settings), simulated_witness(settings)]))
        self._wires = {name: wire_of(settings, device) for name, device in devices.items()}
        self._device, self._witness = next(iter(devices)), next(reversed(devices))
        self._second_wire = wire_of(settings, devices[self._device])
        self._frozen_at: int | None = None
        self._buffered: list[Input] = []
        self._table = Table(settings.table.id, STREAM, configure(settings))
        self._dealer = Dealer(self.house, self.look, seed, faults)
        self._now = START
        self._screen: StateDocument | None = None
        self._inputs: list[tuple[int, Input]] = []
        self._events: list[Event] = []
        self._results = 0

    def look(self) -> StateDocument:
        if self._screen is None:
            self._screen = self._table.document()
        return self._screen

    def play(self, rounds: int) -> Iterator[Beat]:
        """Plays until there are `rounds` results."""
        steps = fruitless_hands = results_before = 0
        for step in self._dealer.work() if rounds else ():
            self._inputs, self._events, began = [], [], self._now
            self._take(step)
            yield Beat(step, (self._now - began) / 1000, self._inputs, self._events)
            steps += 1
            if isinstance(step, Dealt):
                if self._results >= rounds:
                    return
                fruitless_hands = 0 if self._results > results_before else fruitless_hands + 1
                steps, results_before = 0, self._results
            if steps > MAX_STEPS_PER_HAND or fruitless_hands > MAX_HANDS_WITHOUT_RESULT:
                raise Stuck(
                    f"after {self._results} results the table is stuck at "
                    f'"{self.look().instruction}". The simulated dealer needs about a second for '
                    "each card: check rounds.card_timeout_seconds and scans.repeat_ms"
                )

    def _take(self, step: Step) -> None:
        if isinstance(step, Wait):
            self._pass_time(self._now + round(step.seconds * 1000))
        elif isinstance(step, Watch):
            give_up = self._now + round(step.seconds * 1000)
            while self._frozen_at is None and self._now < give_up and not step.until(self.look()):
                self._pass_time(min(self._table.deadline or give_up, give_up))
        elif isinstance(step, Say):
            self._apply(Command(*parse_command(step.text)))
        elif isinstance(step, Witnessed):
            self._read(self._witness, self._wires[self._witness].carry(step.action))
        elif isinstance(step, ReadElsewhere):
            self._read(SECOND_READER, self._second_wire.carry(step.shown))
        elif isinstance(step, Freeze):
            self._freeze(step.frozen)
        elif not isinstance(step, Dealt):
            self._read(self._device, self._wires[self._device].carry(step))

    def _freeze(self, frozen: bool) -> None:
        """On thawing, sends a `Stall` before each buffered card, as a live table does."""
        since, self._frozen_at = self._frozen_at, self._now if frozen else None
        buffered, self._buffered = self._buffered, []
        for told in buffered:
            if since is not None and isinstance(told, Scan | Report):
                self._apply(Stall(self._now - since, told.device))
            self._apply(told)

    def _pass_time(self, until: int) -> None:
        for name, wire in self._wires.items():
            while (patience := wire.patience_seconds) and self._now + patience * 1000 <= until:
                self._now += round(patience * 1000)
                self._read(name, wire.quiet())
        self._now = until
        deadline = self._table.deadline
        if deadline is not None and deadline <= until and self._frozen_at is None:
            self._apply(Tick())

    def _read(self, device: str, readings: Iterable[Reading]) -> None:
        for reading in readings:
            if self._frozen_at is None:
                self._apply(input_of(reading, device))
            else:
                self._buffered.append(input_of(reading, device))

    def _apply(self, told: Input) -> None:
        events = self._table.apply(told, self._now)
        self._screen = None
        if not isinstance(told, Tick):
            self._inputs.append((self._now, told))
        self._events += events
        for event in events:
            self._results += type(event.data) is RoundResult
