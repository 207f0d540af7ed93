"""Plays the simulated staff against a real table on a virtual clock, as fast as it will go."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from drivers.readings import Reading
from simulators.dealer import Dealer
from simulators.mistakes import NO_FAULTS, Faults
from simulators.steps import Dealt, Say, Step, Wait, Watch
from table_controller.contract.documents import StateDocument
from table_controller.contract.events import Event, RoundResult
from table_controller.contract.inputs import Command, Input, Tick
from table_controller.contract.times import parse_time
from table_controller.errors import InputError
from table_controller.scanlog.readings import input_of
from table_controller.scanlog.replay import STREAM
from table_controller.settings.configure import configure
from table_controller.settings.model import Settings
from table_controller.simulation.house import house_of, simulated_device
from table_controller.simulation.wire import CameraWire, Wire
from table_controller.table.commands.vocabulary import parse_command
from table_controller.table.machine import Table

START = parse_time("2026-03-01T12:00:00Z")
MAX_STEPS_PER_HAND = 1000
MAX_HANDS_WITHOUT_RESULT = 50


class Stuck(InputError):
    """The staff cannot bring the table to a result."""


class Beat(NamedTuple):
    """One step, and what came of it."""

    step: Step
    seconds: float
    inputs: list[tuple[int, Input]]  # each with its time; the clock's ticks are left out
    events: list[Event]


class VirtualTable:
    def __init__(
        self, settings: Settings, seed: int, faults: Faults = NO_FAULTS, command_cards: bool = False
    ) -> None:
        self.house = house_of(settings, command_cards)
        self._device, device = simulated_device(settings)
        self._wire = CameraWire() if device.driver == "camera" else Wire(settings)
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
        """Until there have been that many results."""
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
            while self._now < give_up and not step.until(self.look()):
                self._pass_time(min(self._table.deadline or give_up, give_up))
        elif isinstance(step, Say):
            self._apply(Command(*parse_command(step.text)))
        elif not isinstance(step, Dealt):
            self._read(self._wire.carry(step))

    def _pass_time(self, until: int) -> None:
        while (patience := self._wire.patience_seconds) and self._now + patience * 1000 <= until:
            self._now += round(patience * 1000)
            self._read(self._wire.quiet())
        self._now = until
        if (deadline := self._table.deadline) is not None and deadline <= until:
            self._apply(Tick())

    def _read(self, readings: Iterable[Reading]) -> None:
        for reading in readings:
            self._apply(input_of(reading, self._device))

    def _apply(self, told: Input) -> None:
        events = self._table.apply(told, self._now)
        self._screen = None
        if not isinstance(told, Tick):
            self._inputs.append((self._now, told))
        self._events += events
        for event in events:
            self._results += type(event.data) is RoundResult
