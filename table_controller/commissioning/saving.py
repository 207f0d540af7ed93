"""Saves what a set-up command made. An existing file is replaced only with --force."""

import sys
from pathlib import Path

from table_controller.errors import InputError
from table_controller.storage.files import write_file

STANDARD_OUTPUT = Path("-")


def check_can_save(path: Path, force: bool) -> None:
    """Call it before the work starts, so that the work is not lost to a bad path."""
    if path == STANDARD_OUTPUT:
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not force:
        raise InputError(f"{path} is already there. Name another file, or replace it with --force.")
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")


def save(path: Path, data: bytes) -> None:
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.write(data)
        return
    try:
        write_file(path, data)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
