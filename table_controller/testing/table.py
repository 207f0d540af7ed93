"""A live table for a game server's tests: the test is its dealer and its manager."""

import json
import random
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

import msgspec

from table_controller.client.consumer import Consumer
from table_controller.contract.inputs import Input, Scan, Tick
from table_controller.contract.requests import Request
from table_controller.errors import InputError
from table_controller.game.calls import Call
from table_controller.game.cards import CUT, parse_card
from table_controller.mqtt.embedded_broker import HOST
from table_controller.mqtt.publisher.succession import Speaker, takeover_from
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers, layer_of
from table_controller.testing.network import Network
from table_controller.testing.outcomes import cards_for, plain_words
from table_controller.testing.pc import PATIENCE_SECONDS, SCANNER, Pc
from table_controller.testing.stepped_clock import SteppedClock

Json = dict[str, Any]

CARD_MS = 1000
MOST_SECONDS = 366 * 24 * 3600
_TROUBLES = ("defective barcode", "overdraw", "cancelled", "voided", "the last hand", "last hand")
_DEFAULTS = {"rounds.open": "dealer", "rounds.confirm": "never", "cards.idle_hours": 0}


class LiveTable:
    """Use it in a `with` block. Each call returns once the broker has its events.

    Its clock all but stops between calls, so bets stay open until the test deals or waits.
    """

    url: str
    host: str = HOST
    port: int
    prefix: str
    table_id: str
    key: str  # a manager's, for code that sends commands

    def __init__(self, settings: Mapping[str, object] | None = None) -> None:
        given = layer_of(settings or {}, "settings")
        self._layers = Layers(file=layer_of(_DEFAULTS, "live_table"), log=given)
        chosen = self._layers.settings()
        self.prefix, self.table_id = chosen.mqtt.prefix, chosen.table.id
        self.key = secrets.token_hex(32)
        self._setup = configure(chosen)
        self._code_of = {card: code for code, card in self._setup.codes.items()}
        self._clock = SteppedClock()
        self._events: list[bytes] = []
        self._is_lost = False
        self._chance = random.Random(0)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            key_file, self._folder = home / "key", home / "data"
            key_file.touch(0o600)
            key_file.write_text(self.key)
            own_key = {"keys.test.file": key_file, "keys.test.role": "manager"}
            self._layers.arguments = layer_of(own_key, "live_table")
            self._network = stack.enter_context(closing(Network(self.table_id, self._clock)))
            self.url, self.port = self._network.url, self._network.port
            self._start()
            stack.callback(self._stop)
            self._network.deliver(self._pc)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def events(self) -> list[Json]:
        """All that the table has published."""
        return [json.loads(event) for event in self._events]

    @property
    def state(self) -> Json:
        document: Json = json.loads(self._pc.thread.latest().state)
        return document

    def attach(self, consumer: Consumer) -> None:
        """From now on each call also waits for this consumer, and so for its `BettingWindow`."""
        self._network.consumers.append(consumer)
        self._deliver()

    def wait(self, seconds: float) -> None:
        """Let the table's time pass, at once. Its timers fire."""
        if not 0 <= seconds <= MOST_SECONDS:
            raise InputError(f"a wait takes from 0 to {MOST_SECONDS} seconds")
        if self._is_lost:
            self._clock.skip(round(seconds * 1000))
        else:
            self._apply(Tick(), round(seconds * 1000))

    def scan(self, *cards: str) -> None:
        """Scan these cards, a second apart, even if bets are open."""
        for text in " ".join(cards).split():
            card = CUT if text.upper() == CUT else parse_card(text)
            self._apply(Scan(self._code_of.get(card or "", text), SCANNER), CARD_MS)

    def lose_table(self) -> None:
        """Its PC dies, until `restart` or `replace_pc`."""
        if not self._is_lost:
            self._deliver()
            self._pc.close()
            self._is_lost = True
            self._network.wait_for_last_will()

    def restart(self) -> None:
        """The controller dies, if it has not, and comes back with its journal."""
        self.lose_table()
        self._start()
        self._deliver()

    def replace_pc(self) -> None:
        """The PC dies, if it has not, and a spare takes over with a new journal."""
        self.lose_table()
        journal = self._pc.recorder.journal
        unsent = journal.last.sequence - journal.outbox.delivered()
        del self._events[len(self._events) - unsent :]
        self._folder = Path(tempfile.mkdtemp(dir=self._folder.parent))
        if shown := self._network.last_state:
            self._start(takeover_from(msgspec.convert(shown, Speaker), self._setup.rules.change_ms))
        else:
            self._start()
        self._deliver()

    def lose_broker(self) -> None:
        """Until `restore_broker`. The table plays on as far as it may, and keeps its events."""
        self._deliver()
        self._network.stop_broker()
        self._deliver()

    def restore_broker(self) -> None:
        """At the same address, and with nothing retained."""
        self._network.start_broker()
        self._deliver()

    def command(self, text: str) -> None:
        """Give any command, as a manager. Raises InputError if it is refused."""
        request = Request(text, "test", manager=True)
        reply = self._running().thread.submit(request).result(PATIENCE_SECONDS)
        self._deliver()
        if not reply.accepted:
            raise InputError(f"{text!r} was refused: {reply.reason}")

    def open_round(self) -> Json:
        """Open a round for bets, in a new shoe if need be. Returns `round.opened`."""
        state = self._running().recorder.table.state
        if state.showing_result:
            self._apply(Tick(), state.rules.result_ms)
        if not (state.round and state.round.bets_open):
            if state.shoe.stage == "ended":
                self.command("shoe new-cards" if state.change_reasons else "shoe")
            while self.state["phase"] == "burning" and not state.incident:
                self.scan(self._any_card())
            self._clock.skip(-self._clock.lead_ms)  # or `closes_at` could be in the PC's past
            self.command("round")
        return self._last("round.opened")

    def deal(self, *cards: str) -> None:
        """Close the bets, opening a round first if none is in play, and scan these cards."""
        self._close_bets()
        self.scan(*cards)

    def play(self, outcome: str = "") -> Json:
        """Deal a whole round, as in `play("Banker wins with a pair")`. Returns `round.result`.

        For trouble, it returns the event that tells of it. After "a defective barcode" and
        "an overdraw" the table is held until the test gives a `command`.
        """
        state = self._pc.recorder.table.state
        trouble = plain_words(outcome).removesuffix(" round").removesuffix(" result")
        is_trouble = trouble in _TROUBLES
        if state.round and state.round.begun and not state.incident:
            raise InputError("this round already has cards: `deal` the rest, or cancel it")
        self._close_bets()
        left = self._pc.recorder.table.cards_left()
        cards = cards_for("" if is_trouble else outcome, left, state.shoe.game, self._chance)
        if trouble == "defective barcode":
            self.deal(*cards[:2], *["NR"] * state.rules.read_attempts)
            return self._last("incident.opened")
        if trouble == "cancelled":
            self.deal(*cards[:2])
            self.command("cancel")
            return self._last("round.cancelled")
        if trouble.endswith("last hand") and not self.state["last_hand"]:
            self.scan(cards.pop(0), CUT)
        self.deal(*cards)
        if self.state["phase"] == "confirming":
            hands = (self.state[side]["cards"] for side in ("player", "banker"))
            self.command(f"call {Call.of(*hands)}" if self.state["takes_calls"] else "confirm")
        result = self._last("round.result")
        if trouble.endswith("last hand") and not result["data"]["last_hand"]:
            return self.play()  # `game.after_cut` asks for one more
        if trouble == "overdraw":
            self.scan(self._any_card(but=cards[-1]))
            return self._last("incident.opened")
        if trouble == "voided":
            self.command(f"void {result['data']['round_id']}")
            return self._last("round.voided")
        return result

    def _close_bets(self) -> None:
        state = self._pc.recorder.table.state
        if state.incident:
            ways = ", ".join(self.state["incident"]["commands"])
            raise InputError(f"the table is held ({state.incident.kind}): `command` one of {ways}")
        if state.round is None:
            self.open_round()
        if state.round and state.round.bets_open and state.round.closes_at and state.now:
            self._apply(Tick(), state.round.closes_at - state.now)

    def _running(self) -> Pc:
        if self._is_lost:
            raise InputError("the table is lost: call `restart` or `replace_pc` first")
        return self._pc

    def _apply(self, told: Input, later_ms: int) -> None:
        pc = self._running()
        self._clock.skip(later_ms)
        pc.apply(told)
        self._deliver()

    def _deliver(self) -> None:
        if not self._is_lost:
            self._network.deliver(self._pc)

    def _start(self, *learned: Input) -> None:
        parts = self._layers.settings(), self._setup, self._clock, self.url
        self._pc = Pc(self._folder, *parts, self._events.extend, *learned)
        self._is_lost = False

    def _stop(self) -> None:
        if not self._is_lost:
            self._pc.link.stop()  # says `offline`, where a crash would leave `lost`
            self._pc.close()

    def _any_card(self, but: str = "") -> str:
        left = self._pc.recorder.table.cards_left()
        return self._chance.choice([card for card in left if left[card] and card != but])

    def _last(self, kind: str) -> Json:
        events = (json.loads(event) for event in reversed(self._events))
        found: Json = next(event for event in events if event["type"] == kind)
        return found
