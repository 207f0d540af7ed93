"""Keeps a consumer's positions in a file, for `monitor --positions`."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from table_controller.client.ordering import Position
from table_controller.errors import InputError
from table_controller.storage.files import write_file
from table_controller.text import decode_saved_text

MAX_BYTES = 4 * 1024 * 1024


class _Stored(msgspec.Struct):
    format: Literal[1]
    positions: dict[str, tuple[str, Annotated[int, msgspec.Meta(ge=0)]]]


def load_positions(path: Path) -> dict[str, Position]:
    """Returns no positions if the file does not exist yet."""
    try:
        with path.open("rb") as file:
            text = decode_saved_text(file.read(MAX_BYTES))
        return msgspec.json.decode(text, type=_Stored).positions
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InputError(f"{path}: cannot read the positions: {error.strerror}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{path} does not hold positions of format 1 in at most 4 MiB ({error}). Put a good "
            "copy back, or remove it to follow each table from now"
        ) from None


def save_positions(path: Path, positions: dict[str, Position]) -> None:
    try:
        write_file(path, msgspec.json.encode(_Stored(1, positions)))
    except OSError as error:
        raise InputError(f"{path}: cannot keep the positions: {error.strerror}") from None
