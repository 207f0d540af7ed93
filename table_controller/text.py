"""Keeps text from scans, settings and MQTT harmless on a terminal or in a spreadsheet."""

from collections.abc import Iterable
from difflib import get_close_matches


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would otherwise obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def spreadsheet_cell(text: str) -> str:
    """Stop a spreadsheet from running the text as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or nothing if none is near."""
    nearest = get_close_matches(word, list(choices), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]}?" if nearest else ""
