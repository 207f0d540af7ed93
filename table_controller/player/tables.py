"""What players are shown of each table, from the consumer's messages."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from table_controller import BettingWindow, Message
from table_controller.client.tickets import Tickets, added
from table_controller.contract.events import BetView
from table_controller.player.pages import Pages

STATISTICS_SECONDS = 1
COUNTED_AT_ONCE = 2
ANNOUNCED_SECONDS = 20
COUNTDOWN_SLIP_SECONDS = 0.25  # a countdown is sent again when it has drifted by more

log = logging.getLogger(__name__)


class Hand(Struct):
    cards: list[str | None]
    total: int | None


class Felt(Struct):
    """The fields of `state` that players may see. The incident is left out: it can name a card."""

    name: str
    phase: str
    shoe: int
    round: int | None
    round_id: str | None
    dealer: str | None
    player: Hand
    banker: Hand
    next: str | None
    winner: str | None
    closes_at: str | None
    last_hand: bool
    bets: list[str]
    limits: dict[str, BetView]
    both_sides: bool
    prompt: str | None = None
    notice_code: str | None = None


@dataclass
class Table:
    window: BettingWindow | None = None
    felt: Felt | None = None
    encoded_felt: msgspec.Raw | None = None
    is_online: bool = False
    roads: msgspec.Raw | None = None
    big_road: msgspec.Raw | None = None
    closes: float = 0  # by our monotonic clock, or 0 while no bet can be taken
    opened: dict[str, Any] = field(default_factory=dict)  # the latest `round.opened` event's data
    result: dict[str, Any] = field(default_factory=dict)
    ended: dict[str, Any] = field(default_factory=dict)
    ended_at: float = float("-inf")
    statistics: object = None
    counted_at: float = 0

    def shown(self) -> dict[str, object]:
        """An event arrives before its `state`, so its data is shown only once the rounds match."""
        felt, is_announced = self.felt, time.monotonic() < self.ended_at + ANNOUNCED_SECONDS
        opened, result = (
            data if felt and data.get("round_id") == felt.round_id else {}
            for data in (self.opened, self.result)
        )
        return {
            "felt": felt and self.encoded_felt,
            "is_online": self.is_online,
            "seconds": opened.get("seconds"),
            "payouts": result.get("payouts") if felt and felt.winner else None,
            "ended": self.ended if is_announced else None,
        }


class Tables:
    def __init__(self, tickets: Tickets, pages: Pages, videos: dict[str, dict[str, str]]) -> None:
        self._tickets, self._pages, self._videos = tickets, pages, videos
        self.by_id: dict[str, Table] = {}
        self._recount: set[str] = set()

    def name_of(self, table_id: str) -> str:
        table = self.by_id.get(table_id)
        return table.felt.name if table and table.felt else table_id

    def lose_broker(self) -> None:
        for table_id, table in self.by_id.items():
            table.is_online = False
            self._pages.touch("table", table_id)

    def take(self, message: Message) -> None:
        table_id, topic, body = message
        table = self.by_id[table_id]
        if topic == "roads":
            table.roads = msgspec.Raw(msgspec.json.encode(body))
            table.big_road = msgspec.Raw(msgspec.json.encode(body.get("big_road", [])))
            self._pages.touch("roads", table_id)
            self._pages.touch("big_road", table_id)
            return
        before = table.shown()
        if topic == "status":
            table.is_online = body["status"] == "online" and not body.get("fault")
        elif topic == "state":
            self._take_state(table_id, table, body)
        elif body["type"] == "round.opened":
            table.opened = body["data"]
        elif body["type"] == "round.result":
            table.result = body["data"]
        elif body["type"] in ("round.cancelled", "round.voided"):
            table.ended = {key: body["data"].get(key) for key in ("shoe", "round", "round_id")}
            table.ended["how"] = body["type"].removeprefix("round.")
            table.ended_at = time.monotonic()
        if table.shown() != before:
            self._pages.touch("table", table_id)

    def _take_state(self, table_id: str, table: Table, state: dict[str, Any]) -> None:
        if not table.felt:
            self.recount(table_id)
            self._pages.touch("rooms")
            paid = self._tickets.round(str(state.get("round_id"))).result  # from before a restart
            table.result = paid["data"] if paid else table.result
        try:
            table.felt = msgspec.convert(state, Felt)
            table.encoded_felt = msgspec.Raw(msgspec.json.encode(table.felt))
        except msgspec.ValidationError as error:
            table.felt = None
            log.warning("%s takes no bets, since its state is malformed: %r", table_id, error)

    def recount(self, table_id: str) -> None:
        if table_id in self.by_id:
            self._recount.add(table_id)

    def review(self) -> None:
        """Must be polled, since a betting window opens and closes without any message."""
        for table_id, table in self.by_id.items():
            self._review_window(table_id, table)
        due = time.monotonic() - STATISTICS_SECONDS
        waiting = [(self.by_id[table_id].counted_at, table_id) for table_id in self._recount]
        # A few tables at a time, so that no bet waits behind them all.
        for counted_at, table_id in sorted(waiting)[:COUNTED_AT_ONCE]:
            if counted_at <= due:
                self._count(table_id)

    def _review_window(self, table_id: str, table: Table) -> None:
        is_betting = table.felt and table.felt.phase in ("betting", "last_bets")
        left = table.window.seconds_left if table.window and is_betting else 0
        closes = left and time.monotonic() + left
        if abs(closes - table.closes) > COUNTDOWN_SLIP_SECONDS:
            table.closes = closes
            self._pages.touch("table", table_id)

    def _count(self, table_id: str) -> None:
        table = self.by_id[table_id]
        table.counted_at = time.monotonic()
        self._recount.remove(table_id)
        round_id = table.felt.round_id if table.felt else None
        stakes = [ticket.stakes for ticket in self._tickets.on_round(round_id or "")]
        players = Counter(bet for each in stakes for bet in each)
        spots = {bet: [total, players[bet]] for bet, total in added(*stakes).items()}
        table.statistics = {"id": table_id, "round_id": round_id, "spots": spots}
        self._pages.touch("statistics", table_id)

    def news(self, kind: str, table_id: str) -> object:
        """`kind` is table, statistics, roads or big_road."""
        if not (table := self.by_id.get(table_id)):
            return None
        if kind == "statistics":
            return table.statistics
        if kind != "table":
            roads = table.roads if kind == "roads" else table.big_road
            return {"id": table_id, kind: roads} if roads else None
        left = max(0, table.closes - time.monotonic())
        video = self._videos.get(table_id, {})
        return {"id": table_id, "seconds_left": left, "video": video, **table.shown()}
