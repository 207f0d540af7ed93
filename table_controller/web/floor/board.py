"""The latest word from each table. One thread writes it, and the pages' thread reads it."""

import threading
import time
from contextlib import suppress
from itertools import takewhile

import msgspec
from msgspec import Struct, structs

from table_controller.contract.documents import StateDocument
from table_controller.contract.times import parse_time
from table_controller.game.roads import RoadsDocument

MAX_TABLES = 2000
MINIATURE_COLUMNS = 20


class Tile(Struct, frozen=True):
    """Times ending in `_at` are readings of this PC's monotonic clock."""

    table: str
    version: int = 0
    status: str = "unknown"
    status_at: float = 0.0
    fault: str | None = None
    warning: str | None = None  # play goes on
    state: bytes = b"null"
    state_time: str | None = None
    state_at: float = 0.0
    sequence: int = 0
    unreadable: bool = False  # the latest state was malformed, so the one here is out of date
    roads: bytes = b"null"
    miniature: bytes = b"[]"
    problem: str | None = None
    problem_at: float = 0.0


class Board:
    def __init__(self) -> None:
        self.broker_trouble: str | None = "Not connected yet"
        self.history_trouble: str | None = None
        self._tiles: dict[str, Tile] = {}  # in the order of their latest change
        self._version = 0
        self._lock = threading.Lock()

    def get(self, table: str) -> Tile | None:
        with self._lock:
            return self._tiles.get(table)

    def changed_since(self, version: int) -> list[Tile]:
        """The newest change comes first."""
        with self._lock:
            newest_first = reversed(self._tiles.values())
            return list(takewhile(lambda tile: tile.version > version, newest_first))

    def has_room_for(self, table: str) -> bool:
        return table in self._tiles or len(self._tiles) < MAX_TABLES

    def set_broker(self, connected: bool, reason: str) -> None:
        if connected:
            # A broker that has restarted has no last will for a table that died meanwhile.
            for tile in self.changed_since(0):
                if tile.status == "online":
                    self.set_status(tile.table, "unknown", None, None)
        self.broker_trouble = None if connected else reason

    def set_status(self, table: str, status: str, fault: str | None, warning: str | None) -> None:
        tile = self.get(table)
        if tile is None or (tile.status, tile.fault, tile.warning) != (status, fault, warning):
            now = time.monotonic()
            self._change(table, status=status, fault=fault, warning=warning, status_at=now)

    def set_state(self, table: str, state: StateDocument, json: bytes) -> None:
        tile, made_at = self.get(table), time.monotonic()
        if tile and tile.state_time == state.time and state.time:
            made_at = tile.state_at
        elif tile is None or tile.state_time is None or tile.status != "online":
            # A retained state may be hours old, and only the wall clocks can tell.
            with suppress(ValueError):
                made_at -= max(0, time.time() - parse_time(state.time or "") / 1000)
        self._change(
            table,
            state=json,
            state_time=state.time,
            state_at=made_at,
            sequence=int(state.sequence),
            unreadable=False,
        )

    def set_roads(self, table: str, roads: RoadsDocument) -> None:
        last = max((cell.column for cell in roads.big_road), default=0)
        shown = [cell for cell in roads.big_road if cell.column > last - MINIATURE_COLUMNS]
        self._change(table, roads=msgspec.json.encode(roads), miniature=msgspec.json.encode(shown))

    def set_problem(self, table: str, problem: str, *, unreadable: bool = False) -> None:
        tile = self.get(table)
        unreadable |= bool(tile and tile.unreadable)
        self._change(table, problem=problem, problem_at=time.monotonic(), unreadable=unreadable)

    def _change(self, table: str, **changes: object) -> None:
        with self._lock:
            tile = self._tiles.pop(table, None) or Tile(table, status_at=time.monotonic())
            self._version += 1
            self._tiles[table] = structs.replace(tile, version=self._version, **changes)
