"""Carries out the simulated staff's steps in real time, on a device with a real port."""

import threading
from collections.abc import Callable

import msgspec

from simulators.actions import Action, LineNoise, Replug, ShowCard, SimulatedDevice, Unplug
from simulators.devices.registry import encoder
from simulators.house import House
from simulators.steps import BETS_OPEN, Dealt, Garble, Say, Step, Steps, Wait, Watch, Witnessed
from table_controller.contract.documents import StateDocument

# These are real seconds: a faster table clock does not make a busy PC answer sooner.
ANSWER_SECONDS = 10.0
NOISE_SECONDS = 0.3  # a driver may have nothing to say of noise
WITNESS_LEAD_SECONDS = 0.05  # a witness's read does not show in the state, so just wait
NO_READER = "connect_reader"


class Stopped(Exception):
    """Raised in any waiting staff thread when the simulation stops."""


class Feed:
    """The table's latest state. One thread posts it, and the staff's thread waits on it."""

    def __init__(self) -> None:
        self.results = self.updates = 0
        self.online = False
        self._state = b""
        self._stopped = False
        self._changed = threading.Condition()

    def tell(self, state: bytes = b"", results: int = 0, online: bool | None = None) -> None:
        with self._changed:
            self._state = state or self._state
            self.updates += bool(state)
            self.results += results
            self.online = self.online if online is None else online
            self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def look(self) -> StateDocument:
        return msgspec.json.decode(self._state, type=StateDocument)

    def is_listening(self) -> bool:
        return self.online and self.updates > 0 and self.look().prompt != NO_READER

    def wait(self, until: Callable[[], object], seconds: float | None = None) -> bool:
        with self._changed:
            happened = self._changed.wait_for(lambda: self._stopped or until(), seconds)
            if self._stopped:
                raise Stopped
            return bool(happened)


class LiveStage:
    def __init__(
        self,
        house: House,
        feed: Feed,
        device: SimulatedDevice,
        order: Callable[[Say], object],
        speed: float = 1.0,
        witness: SimulatedDevice | None = None,
    ) -> None:
        """`order` gives a command, and returns when the table has answered."""
        self._house, self._feed, self._device = house, feed, device
        self._order, self._speed, self._witness = order, speed, witness
        self._plugged = True

    def play(self, steps: Steps, rounds: int | None) -> None:
        """Plays until there are `rounds` results, or the feed stops."""
        feed = self._feed
        feed.wait(feed.is_listening)
        for step in steps:
            feed.wait(lambda: feed.is_listening() or not self._plugged)
            if rounds and isinstance(step, ShowCard | Watch) and feed.results == rounds - 1:
                self._close_after_this_round()
            self._take(step)
            if rounds and isinstance(step, Dealt) and feed.results >= rounds:
                return

    def _close_after_this_round(self) -> None:
        """Stops the next round from opening automatically with nobody to deal it.

        Sent early, since a command barcode in mid-hand makes the hand irregular.
        """
        screen = self._feed.look()
        in_time = self._house.betting_clock and screen.phase in (*BETS_OPEN, "dealing")
        if self._plugged and in_time and "close" in screen.commands:
            self._take(self._house.command("close"))

    def _take(self, step: Step) -> None:
        feed = self._feed
        if isinstance(step, Wait):
            feed.wait(lambda: False, step.seconds / self._speed)
        elif isinstance(step, Watch):
            seconds = max(step.seconds / self._speed, ANSWER_SECONDS)
            feed.wait(lambda: step.until(feed.look()), seconds)
        elif isinstance(step, Say):
            updates = feed.updates
            self._order(step)
            feed.wait(lambda: feed.updates > updates, ANSWER_SECONDS)
        elif isinstance(step, Garble):
            self._perform(self._garbled(step))
        elif isinstance(step, Witnessed) and self._witness:
            self._witness.perform(step.action)
            feed.wait(lambda: False, WITNESS_LEAD_SECONDS)
        elif isinstance(step, Action):
            self._perform(step)

    def _perform(self, action: Action) -> None:
        """Waits for the table's update, or a slow PC could take two equal cards for a repeat."""
        feed, updates = self._feed, self._feed.updates
        is_heard = self._plugged or isinstance(action, Replug)
        if isinstance(action, Unplug | Replug):
            self._plugged = isinstance(action, Replug)
        self._device.perform(action)
        if is_heard:
            seconds = NOISE_SECONDS if isinstance(action, LineNoise) else ANSWER_SECONDS
            feed.wait(lambda: feed.updates > updates, seconds)

    def _garbled(self, garble: Garble) -> Action:
        if self._house.driver not in ("serial", "bee-tek"):
            return garble.shown  # the others have a checksum, and send the card again
        return LineNoise(garble.spoil(encoder(self._house.driver)(garble.shown)))
