"""Keeps the floor's tables in its history, so that a restart forgets none of them."""

import threading
import time
from contextlib import suppress

import msgspec
from msgspec import structs

from table_controller.floor.board import Board, Tile
from table_controller.floor.history import History, KeptTable
from table_controller.floor.reading import read_state


class Roster:
    def __init__(self, board: Board, history: History) -> None:
        self._board, self._history = board, history
        self._lock = threading.Lock()
        self._version = 0
        self._kept: dict[str, object] = {}
        for kept in history.tables():
            status_at = time.monotonic() - max(0, time.time() - kept.since)
            tile = Tile(
                kept.table, status=kept.status, status_at=status_at, retired=bool(kept.retired)
            )
            with suppress(ValueError):  # the table has never sent a state
                document, json = read_state(msgspec.json.decode(kept.state))
                tile = structs.replace(tile, document=document, state=json)
            board.restore(tile)

    def keep(self) -> None:
        """Raises sqlite3.Error. A table is written a few times a round, not for each card."""
        with self._lock:
            tiles = self._board.changed_since(self._version)
            due = [tile for tile in tiles if _gist(tile) != self._kept.get(tile.table)]
            if due:
                self._history.keep_tables([_row(tile) for tile in due])
            self._kept |= {tile.table: _gist(tile) for tile in due}
            self._version = tiles[0].version if tiles else self._version


def _gist(tile: Tile) -> object:
    round_ = tile.document and (tile.document.round_id, tile.document.winner)
    away_with = tile.status != "online" and tile.state
    return tile.status, tile.retired, tile.name, tile.incident, round_, away_with


def _row(tile: Tile) -> KeptTable:
    since = time.time() - (time.monotonic() - tile.status_at)
    return KeptTable(tile.table, tile.status, since, tile.retired, tile.state)
