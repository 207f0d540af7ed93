"""Managers' names and password hashes, kept in a text file: one `name:hash` a line."""

import re
import tempfile
import unicodedata
from contextlib import suppress
from pathlib import Path

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from filelock import FileLock
from platformdirs import user_config_path

from table_controller.errors import InputError
from table_controller.text import decode_saved_text

PASSWORD_LENGTHS = range(8, 257)
MAX_FILE_BYTES = 256 * 1024

_NAME = re.compile(r"\w[\w.-]{0,39}")
_HASHER = PasswordHasher(parallelism=1)  # a sign-in leaves the other cores to the table


def hash_password(password: str) -> str:
    return _HASHER.hash(_composed(password))


def is_password(password: str, hashed: str) -> bool:
    with suppress(VerificationError, InvalidHashError, UnicodeError):
        return _HASHER.verify(hashed, _composed(password))
    return False


def standard_name(name: str) -> str:
    """Tablets capitalise a first letter and add a space, unasked."""
    return _composed(name).strip().lower()


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(standard_name(name)):
        raise InputError("a name is one word of up to 40 letters, digits, '.', - and _")
    return standard_name(name)


def checked_password(password: str) -> str:
    if len(password) not in PASSWORD_LENGTHS or not password.isprintable():
        raise InputError(
            f"a password has {PASSWORD_LENGTHS[0]} to {PASSWORD_LENGTHS[-1]} printable characters"
        )
    return password


def _composed(text: str) -> str:
    """Keyboards differ in whether an accent is a character of its own."""
    return unicodedata.normalize("NFC", text)


class Managers:
    """Read afresh each time, so that a change needs no restart."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or user_config_path("table-controller", appauthor=False) / "managers"

    def names(self) -> list[str]:
        return sorted(self.hashes())

    def hashes(self) -> dict[str, str]:
        hashes = {}
        for number, line in enumerate(self._text().splitlines(), 1):
            name, _, hashed = (part.strip() for part in line.partition(":"))
            if not line.strip() or name.startswith("#"):
                continue
            if not (_NAME.fullmatch(standard_name(name)) and hashed.startswith("$argon2")):
                raise InputError(
                    f"{self.path}, line {number}: not a manager's name and password hash. Delete "
                    "the line, and add the manager again with: table-controller manager add NAME"
                )
            hashes[standard_name(name)] = hashed
        return hashes

    def add(self, name: str, password: str) -> None:
        """Or give a known manager a new password."""
        entry = {checked_name(name): hash_password(checked_password(password))}
        with self._lock():
            self._save(self.hashes() | entry)

    def remove(self, name: str) -> None:
        with self._lock():
            hashes = self.hashes()
            if hashes.pop(standard_name(name), None) is None:
                known = ", ".join(hashes) or "none"
                raise InputError(f"{self.path} has no manager {name}. Its managers: {known}")
            self._save(hashes)

    def _text(self) -> str:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise InputError(f"{self.path}: cannot read the managers: {error.strerror}") from None
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{self.path}: a managers file is at most {MAX_FILE_BYTES >> 10} KiB")
        return decode_saved_text(data)

    def _lock(self) -> FileLock:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self.path}.lock")

    def _save(self, hashes: dict[str, str]) -> None:
        # A temporary file is readable by its owner alone, and replaces the old one whole.
        with tempfile.NamedTemporaryFile(dir=self.path.parent, delete=False) as file:
            file.write("".join(f"{name}:{hashed}\n" for name, hashed in hashes.items()).encode())
        Path(file.name).replace(self.path)
