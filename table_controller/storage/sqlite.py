"""Opens a SQLite store: checks what the file is, migrates it, and keeps it private.

A store's schema is a list of steps, and its format is the number of steps that the file has had,
which SQLite keeps as `user_version`. A new file takes every step, and an older one those that it
lacks, all in one transaction. To change a schema, append a step. Never edit a released one.

Opening to read migrates nothing, so a reader must cope with older formats: see `format_of`.
Connections are in autocommit mode: a transaction starts with an explicit BEGIN.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from table_controller.errors import InputError
from table_controller.storage.files import PRIVATE_FILE, make_folder

log = logging.getLogger(__name__)

# SQL statements, which are split at every semicolon, or a function. It must not commit.
Step = str | Callable[[sqlite3.Connection], None]
# Runs after the steps, in their transaction, and is told whether the file is new. It can add
# the first rows, or raise to leave the file as it was.
Prepare = Callable[[sqlite3.Connection, bool], None]


class DamagedStore(InputError):
    """The file does not hold what was written to it."""

    remedy = "Put a good copy back, or give another --data-dir."

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged: {cause}. {self.remedy}")
        self.cause = cause


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


class Store(NamedTuple):
    """One kind of SQLite file."""

    name: str  # completes "FILE is not ..."
    application_id: int
    steps: Sequence[Step]
    # With NORMAL, a power cut can lose the last commits, though it cannot damage the file.
    synchronous: Literal["FULL", "NORMAL"] = "FULL"
    busy_seconds: float = 5.0  # how long to wait for another connection's lock
    damaged: type[DamagedStore] = DamagedStore

    def open(self, path: Path, prepare: Prepare | None = None) -> sqlite3.Connection:
        """Opens the file to write, creating or migrating it as needed. Raises InputError."""
        if not path.exists():
            make_folder(path.parent, private=True)
            path.touch(PRIVATE_FILE)
        with self.explained(path), ExitStack() as on_error:
            db = on_error.enter_context(closing(self.connect(path, "rw")))
            db.executescript(f"PRAGMA synchronous = {self.synchronous}; PRAGMA fullfsync = ON;")
            self.migrate(db, path, prepare)
            _make_private(path)
            db.execute("PRAGMA journal_mode = WAL")
            on_error.pop_all()
        return db

    @contextmanager
    def reading(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Opens the file read-only, in this format or any older one, even while it is written."""
        with self.explained(path), closing(self._read_only(path)) as db:
            self._check(db, path)
            yield db

    def migrate(self, db: sqlite3.Connection, path: Path, prepare: Prepare | None = None) -> None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            has_tables = db.execute("SELECT 1 FROM sqlite_master").fetchone()
            if is_new := not (has_tables or format_of(db)):
                db.execute(f"PRAGMA application_id = {self.application_id}")
            done = 0 if is_new else self._check(db, path)
            for number, step in enumerate(self.steps[done:], done + 1):
                if callable(step):
                    step(db)
                else:
                    for statement in step.split(";"):  # `executescript` would commit
                        db.execute(statement)
                db.execute(f"PRAGMA user_version = {number}")
            if prepare:
                prepare(db, is_new)

    def connect(self, path: Path, mode: str) -> sqlite3.Connection:
        """A bare connection, with no checks. `mode` is SQLite's: ro, rw or rwc."""
        # Slashes are escaped too, or SQLite would take a Windows share's server for a URI's host.
        name = quote(os.fsencode(path.resolve()), safe="")
        return sqlite3.connect(
            f"file:{name}?mode={mode}",
            uri=True,
            timeout=self.busy_seconds,
            isolation_level=None,
            check_same_thread=False,
        )

    @contextmanager
    def explained(self, path: Path) -> Iterator[None]:
        """Turns SQLite's errors into an InputError that names the file and the remedy."""
        try:
            yield
        except UnicodeDecodeError:  # SQLite's error message quotes the damaged bytes
            raise self.damaged(path, "its schema is malformed") from None
        except sqlite3.ProgrammingError:
            raise  # a bug of ours, and no fault of the file
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")  # text that is not UTF-8
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise self.damaged(path, str(error)) from None
            remedy = "Check that the disk has room and that this user may use the folder."
            if name.startswith("SQLITE_BUSY"):
                remedy = "Another program is using it. Close that program, or try again later."
            raise InputError(f"{path}: {error}. {remedy}") from None

    def _check(self, db: sqlite3.Connection, path: Path) -> int:
        """Returns the file's format, if this release can open it."""
        found = format_of(db)
        if db.execute("PRAGMA application_id").fetchone()[0] != self.application_id or found < 1:
            raise InputError(f"{path} is not {self.name}. Give another --data-dir.")
        if found > len(self.steps):
            raise InputError(
                f"{path} has format {found}, and this release reads up to format "
                f"{len(self.steps)}. Upgrade table-controller."
            )
        return found

    def _read_only(self, path: Path) -> sqlite3.Connection:
        db = self.connect(path, "ro")
        try:
            format_of(db)
        except sqlite3.Error as error:
            db.close()
            is_unwritable = error.sqlite_errorname.startswith(
                ("SQLITE_READONLY", "SQLITE_CANTOPEN")
            )
            if not is_unwritable or Path(f"{path}-wal").exists():
                raise
            # On a read-only disk SQLite cannot create its WAL. With no WAL, nobody is writing.
            return self.connect(path, "ro&immutable=1")
        return db


def _make_private(path: Path) -> None:
    """SQLite gives new side files the mode of the main one, but leaves existing ones alone."""
    for file in (Path(f"{path.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")):
        try:
            file.chmod(PRIVATE_FILE)
        except FileNotFoundError:
            continue
        except OSError as error:
            log.warning("Other users may be able to read %s: %s.", file, error.strerror)
