"""Reads a password or a key from a file, in any encoding that an editor or a shell saves."""

from pathlib import Path

from table_controller.errors import InputError
from table_controller.text import decode_saved_text, read_limited

MAX_SECRET_BYTES = 4096


def read_secret(path: Path, setting: str) -> str:
    data = read_limited(path, MAX_SECRET_BYTES, f"{setting}: cannot read {path}")
    secret = decode_saved_text(data).strip()
    if len(data) > MAX_SECRET_BYTES or len(secret.splitlines()) != 1:
        raise InputError(
            f"{setting}: {path} should hold the secret alone, "
            f"on one line of at most {MAX_SECRET_BYTES} bytes"
        )
    return secret
