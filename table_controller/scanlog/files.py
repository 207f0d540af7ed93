"""Opens a scan log and streams its lines."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from table_controller.errors import InputError
from table_controller.text import open_saved_text

MAX_LINE_CHARACTERS = 262_144
STANDARD_INPUT = "-"

_NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or zip file",
    b"\x1f\x8b": "compressed",
    b"SQLite f": "a journal",
}


@contextmanager
def open_bytes(path: Path) -> Iterator["io.BufferedReader[io.FileIO]"]:
    standard = str(path) == STANDARD_INPUT
    try:
        raw = io.FileIO(sys.stdin.fileno() if standard else path, closefd=not standard)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    with io.BufferedReader(raw) as file:
        yield file


def read_lines(path: Path) -> Iterator[str]:
    """Truncates an overlong line just past the limit, so that `parse_line` rejects it."""
    with open_bytes(path) as file:
        start = file.peek(8)[:8]
        for signature, what in _NOT_TEXT.items():
            if start.startswith(signature):
                raise InputError(f"{path}: a scan log is plain text, and this is {what}")
        text = open_saved_text(file)
        while line := text.readline(MAX_LINE_CHARACTERS + 2):
            yield line
