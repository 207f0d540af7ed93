"""A live table for a game server's tests: the test is its dealer and its manager."""

import json
import random
import secrets
import tempfile
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from table_controller.contract.inputs import Scan, Tick
from table_controller.contract.requests import Request
from table_controller.errors import InputError
from table_controller.game.cards import CUT, parse_card
from table_controller.mqtt.embedded_broker import HOST, EmbeddedBroker
from table_controller.mqtt.publisher.link import TableLink
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers, layer_of
from table_controller.table.machine import Table
from table_controller.testing.memory_table import DELIVERY_SECONDS, MemoryTable
from table_controller.testing.outcomes import cards_for, plain_words

Json = dict[str, Any]

CARD_MS = 1000
_DEFAULTS = {"rounds.open": "dealer", "rounds.confirm": "never", "cards.idle_hours": 0}


class LiveTable:
    """Use it in a `with` block. Each call returns once the broker has its events.

    No timer runs between calls: bets stay open until the test deals.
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
        setup = configure(chosen)
        self._code_of = {card: code for code, card in setup.codes.items()}
        self._memory = MemoryTable(Table(self.table_id, secrets.token_hex(8), setup))
        self._chance = random.Random(0)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.url = stack.enter_context(EmbeddedBroker(any_port=True))
            self.port = int(self.url.rpartition(":")[2])
            key_file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "key"
            key_file.write_text(self.key)
            own_key = {"keys.test.file": key_file, "keys.test.role": "manager"}
            self._layers.arguments = layer_of(own_key, "live_table")
            connected = threading.Event()
            link = TableLink(
                self._layers.settings(),
                self.url,
                self._memory,
                self._memory,
                lambda up, _: connected.set() if up else None,
                lambda _: None,
            )
            link.start()
            stack.callback(link.stop)
            if not connected.wait(DELIVERY_SECONDS):
                raise TimeoutError("the table could not reach its own broker")
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def events(self) -> list[Json]:
        """All that the table has published."""
        return [json.loads(event) for event in self._memory.events]

    @property
    def state(self) -> Json:
        document: Json = json.loads(self._memory.latest().state)
        return document

    def command(self, text: str) -> None:
        """Give any command, as a manager. Raises InputError if it is refused."""
        reply = self._memory.submit(Request(text, "test", manager=True)).result()
        self._memory.wait_for_broker()
        if not reply.accepted:
            raise InputError(f"{text!r} was refused: {reply.reason}")

    def open_round(self) -> Json:
        """Open a round for bets, in a new shoe if need be. Returns `round.opened`."""
        state = self._memory.table.state
        if state.showing_result:
            self._memory.apply(Tick(), state.rules.result_ms)
        if not (state.round and state.round.bets_open):
            if state.shoe.stage == "ended":
                self.command("shoe new-cards" if state.change_reasons else "shoe")
            while self.state["phase"] == "burning" and not state.incident:
                self._scan(self._any_card())
            self.command("round")
        return self._last("round.opened")

    def deal(self, *cards: str) -> None:
        """Close the bets, opening a round first if none is in play, and scan these cards."""
        self._close_bets()
        for card in " ".join(cards).split():
            self._scan(card)

    def play(self, outcome: str = "") -> Json:
        """Deal a whole round, as in `play("Banker wins with a pair")`. Returns `round.result`.

        For trouble, it returns the event that tells of it. After "a defective barcode" and
        "an overdraw" the table is held until the test gives a `command`.
        """
        state = self._memory.table.state
        trouble = plain_words(outcome).removesuffix(" round").removesuffix(" result")
        is_trouble = trouble in ("defective barcode", "overdraw", "cancelled", "voided")
        if state.round and state.round.begun and not state.incident:
            raise InputError("this round already has cards: `deal` the rest, or cancel it")
        self._close_bets()
        left, order = self._memory.table.cards_left(), state.shoe.game.scan_order
        cards = cards_for("" if is_trouble else outcome, left, order, self._chance)
        if trouble == "defective barcode":
            self.deal(*cards[:2], *["NR"] * state.rules.read_attempts)
            return self._last("incident.opened")
        if trouble == "cancelled":
            self.deal(*cards[:2])
            self.command("cancel")
            return self._last("round.cancelled")
        self.deal(*cards)
        if self.state["phase"] == "confirming":
            self.command("confirm")
        result = self._last("round.result")
        if trouble == "overdraw":
            self._scan(self._any_card(but=cards[-1]))
            return self._last("incident.opened")
        if trouble == "voided":
            self.command(f"void {result['data']['round_id']}")
            return self._last("round.voided")
        return result

    def _close_bets(self) -> None:
        state = self._memory.table.state
        if state.incident:
            ways = ", ".join(self.state["incident"]["commands"])
            raise InputError(f"the table is held ({state.incident.kind}): `command` one of {ways}")
        if state.round is None:
            self.open_round()
        if state.round and state.round.bets_open and state.round.closes_at and state.now:
            self._memory.apply(Tick(), state.round.closes_at - state.now)

    def _scan(self, text: str) -> None:
        card = CUT if text.upper() == CUT else parse_card(text)
        self._memory.apply(Scan(self._code_of.get(card or "", text), "scanner"), CARD_MS)
        self._memory.wait_for_broker()

    def _any_card(self, but: str = "") -> str:
        left = self._memory.table.cards_left()
        return self._chance.choice([card for card in left if left[card] and card != but])

    def _last(self, kind: str) -> Json:
        events = (json.loads(event) for event in reversed(self._memory.events))
        found: Json = next(event for event in events if event["type"] == kind)
        return found
