"""Where a journal lives, its tables, and how its file is opened."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from platformdirs import user_data_path

from table_controller.errors import InputError

FORMAT = 1
LOW_BYTES = 100 * 1024 * 1024  # about five days of play
FILE_NAME = "journal.sqlite"
APPLICATION_ID = int.from_bytes(b"BACC")
BUSY_SECONDS = 5.0
HAS_VOID = """instr(events, '"type":"round.voided"')"""

# Time, sequence, shoe and round only grow from one entry to the next, so entries are found by
# bisection. An index on them would cost every scan another page to write.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE origin (
    table_id TEXT NOT NULL, stream TEXT NOT NULL, kind TEXT NOT NULL,
    first INTEGER NOT NULL, anchor BLOB NOT NULL);
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, time INTEGER NOT NULL, sequence INTEGER NOT NULL,
    shoe INTEGER NOT NULL, round INTEGER NOT NULL,
    input TEXT NOT NULL, events TEXT NOT NULL, prelude TEXT NOT NULL, hash BLOB NOT NULL);
CREATE INDEX voids ON entries (number) WHERE {HAS_VOID};
CREATE TABLE state (
    entry INTEGER NOT NULL, withheld_from INTEGER, seal BLOB NOT NULL,
    delivered INTEGER NOT NULL, saved BLOB NOT NULL);
CREATE TABLE replies (
    id TEXT PRIMARY KEY, digest BLOB NOT NULL, time INTEGER NOT NULL,
    accepted INTEGER NOT NULL, reason TEXT
) WITHOUT ROWID;
"""


class Origin(NamedTuple):
    table_id: str
    stream: str
    kind: Literal["live", "backup", "archive"]
    first: int  # the number of the first entry; earlier ones are in an archive
    anchor: bytes  # the hash that the first entry is chained to


class State(NamedTuple):
    """The table as it stood after the last entry."""

    entry: int
    saved: bytes
    withheld_from: int | None  # inputs from this entry on may give away a card
    seal: bytes
    delivered: int  # the broker has every event up to this sequence


def default_folder(table_id: str) -> Path:
    return user_data_path("table-controller", appauthor=False) / table_id


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """`mode` is SQLite's: ro, rw or rwc. Transactions are begun by hand."""
    # Slashes are escaped too, or SQLite would take the server of a Windows share for a URI's host.
    name = quote(os.fsencode(path.resolve()), safe="")
    return sqlite3.connect(
        f"file:{name}?mode={mode}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )


def create(db: sqlite3.Connection, origin: Origin) -> None:
    with db:
        db.executescript(f"BEGIN; {SCHEMA}")
        db.execute("INSERT INTO origin VALUES (?, ?, ?, ?, ?)", origin)
        db.execute("INSERT INTO state VALUES (0, NULL, x'', 0, x'')")


def is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path} is not a table's journal. Give another --data-dir.")
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise InputError(
            f"{path} has journal format {found}, and this release reads up to format {FORMAT}. "
            "Upgrade table-controller."
        )


class Damaged(InputError):
    """The file is there, and does not hold what was written to it."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"{path} is damaged: {cause}. Keep the folder as evidence, and run the table with "
            "a new --data-dir."
        )
        self.cause = cause


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into ones that name the file."""
    try:
        yield
    except UnicodeDecodeError:  # in SQLite's own complaint, which quotes the damage
        raise Damaged(path, "its schema is malformed") from None
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            raise Damaged(path, str(error)) from None
        raise InputError(
            f"{path}: {error}. Check that the disk has room and that this user may use the folder."
        ) from None


def low_disk_warning(folder: Path) -> str | None:
    with suppress(OSError):
        if (free := shutil.disk_usage(folder).free) < LOW_BYTES:
            return (
                f"the disk of {folder} has {free // 2**20} MiB left, and a full disk stops the "
                "table. Free some room, or move old shoes to another disk with `archive`."
            )
    return None
