"""Prompts and remarks for the technician, kept apart from a command's output."""

import sys

from table_controller.text import printable


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
