"""The file in which `play` keeps everything, and the entries from which every balance follows."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from decimal import Decimal, localcontext
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from filelock import FileLock, Timeout

from table_controller.errors import InputError

Position = tuple[str, int]

FORMAT = 1
FILE_NAME = "ledger.sqlite"
APPLICATION_ID = int.from_bytes(b"PLAY")
DIGITS = 200  # more than `settle` can give, so no sum is ever rounded
IS_NEWS = "kind IN ('late', 'cancelled', 'voided')"  # of which a player must be told

# Amounts are text, since SQLite's own numbers are floats. Times are milliseconds since 1970.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE origin (id TEXT NOT NULL);
INSERT INTO origin VALUES (lower(hex(randomblob(4))));
CREATE TABLE players (
    name TEXT PRIMARY KEY, password TEXT NOT NULL, blocked_by TEXT, news_read INTEGER NOT NULL);
CREATE TABLE sessions (digest BLOB PRIMARY KEY, player TEXT NOT NULL, time INTEGER NOT NULL);
CREATE INDEX sessions_of_player ON sessions (player);
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, time INTEGER NOT NULL, player TEXT NOT NULL, kind TEXT NOT NULL,
    round_id TEXT, request TEXT, bet TEXT NOT NULL, amount TEXT NOT NULL, balance TEXT NOT NULL);
CREATE INDEX entries_of_player ON entries (player);
CREATE INDEX entries_of_round ON entries (round_id, player);
CREATE UNIQUE INDEX requests ON entries (player, request, bet) WHERE request IS NOT NULL;
CREATE INDEX news ON entries (player) WHERE {IS_NEWS};
CREATE TABLE rounds (
    round_id TEXT PRIMARY KEY, table_id TEXT NOT NULL, ending TEXT, result BLOB, last_event BLOB);
CREATE INDEX unfinished ON rounds (round_id) WHERE ending IS NULL;
CREATE TABLE tickets (
    number INTEGER PRIMARY KEY, time INTEGER NOT NULL, player TEXT NOT NULL,
    table_id TEXT NOT NULL, round_id TEXT NOT NULL, UNIQUE (player, round_id));
CREATE INDEX tickets_at_table ON tickets (player, table_id);
CREATE TABLE positions (table_id TEXT PRIMARY KEY, stream TEXT NOT NULL, sequence INTEGER NOT NULL);
CREATE TABLE messages (
    number INTEGER PRIMARY KEY, time INTEGER NOT NULL, room TEXT NOT NULL, name TEXT NOT NULL,
    is_staff INTEGER NOT NULL, request TEXT NOT NULL, text TEXT NOT NULL, deleted_by TEXT,
    UNIQUE (name, is_staff, request));
CREATE INDEX messages_of_room ON messages (room);
"""


class Entry(NamedTuple):
    number: int
    time: int
    player: str
    kind: str  # deposit, withdrawal, stake, undo, late, result, cancelled or voided
    round_id: str | None
    request: str | None
    bet: str  # empty at the cashier
    amount: Decimal  # what the balance gained
    balance: Decimal


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Ledger:
    """Entries are only ever added. One thread at a time may use it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db, localcontext(prec=DIGITS):
            self.db.execute("BEGIN")
            yield

    def post(
        self,
        player: str,
        kind: str,
        amounts: Mapping[str, Decimal],
        round_id: str | None = None,
        request: str | None = None,
    ) -> None:
        """Within a transaction: an entry for each bet."""
        balance = self.balance(player)
        for bet, amount in amounts.items():
            balance += amount
            self.db.execute(
                "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (now_ms(), player, kind, round_id, request, bet, f"{amount:f}", f"{balance:f}"),
            )

    def entries(self, condition: str, *values: object) -> Iterator[Entry]:
        rows = self.db.execute(f"SELECT * FROM entries WHERE {condition}", values)
        return (Entry._make((*row[:-2], Decimal(row[-2]), Decimal(row[-1]))) for row in rows)

    def latest(self, player: str) -> Entry | None:
        found = [*self.entries("player = ? ORDER BY number DESC LIMIT 1", player)]
        return found[0] if found else None

    def balance(self, player: str) -> Decimal:
        return entry.balance if (entry := self.latest(player)) else Decimal(0)

    def has_done(self, player: str, request: str) -> bool:
        return bool([*self.entries("player = ? AND request = ?", player, request)])

    def last_number(self) -> int:
        return int(self.db.execute("SELECT max(number) FROM entries").fetchone()[0] or 0)

    def positions(self) -> dict[str, Position]:
        return {row[0]: row[1:] for row in self.db.execute("SELECT * FROM positions")}

    def keep_position(self, table: str, position: Position) -> None:
        self.db.execute("REPLACE INTO positions VALUES (?, ?, ?)", (table, *position))

    def keep_first_position(self, table: str, position: Position) -> None:
        self.db.execute("INSERT OR IGNORE INTO positions VALUES (?, ?, ?)", (table, *position))


@contextmanager
def writing(folder: Path) -> Iterator[Ledger]:
    path = folder / FILE_NAME
    if folder.is_file():
        raise InputError(f"{folder} is a file. --data-dir is the folder that the ledger is in.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(f"{path}.lock", thread_local=False).acquire(timeout=0)
    except Timeout:
        raise InputError(f"another `play` is using {path}. Give another --data-dir.") from None
    path.touch(0o600)  # it holds password hashes and private chat
    with lock, _opened(path, "rw") as db:
        if db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
            db.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        _check_format(db, path)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        yield Ledger(db)


@contextmanager
def reading(folder: Path) -> Iterator[Ledger]:
    """The ledger at one instant, even while `play` runs."""
    path = folder / FILE_NAME
    if not path.exists():
        raise InputError(f"{folder} has no ledger. Give the --data-dir that `play` runs with.")
    with _opened(path, "ro") as db, Ledger(db).transaction():
        _check_format(db, path)
        yield Ledger(db)


@contextmanager
def _opened(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"file:{quote(bytes(path.resolve()), safe='')}?mode={mode}"
        db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        with closing(db):
            yield db
    except sqlite3.Error as error:
        raise InputError(
            f"{path}: {error}. Check that it is a ledger, that the disk has room, and that this "
            "user may use the folder."
        ) from None


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path} is not a ledger. Give another --data-dir.")
    if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise InputError(
            f"{path} has ledger format {found}, and this release reads up to format {FORMAT}. "
            "Upgrade table-controller."
        )
