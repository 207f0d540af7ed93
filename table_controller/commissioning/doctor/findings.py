"""What `doctor` found, and how it is shown."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from rich.console import Console
from rich.text import Text

from table_controller.text import printable

_STYLES = {"ok": "green", "warning": "bold yellow", "PROBLEM": "bold white on red"}


class Finding(NamedTuple):
    level: Literal["ok", "warning", "PROBLEM"]
    subject: str
    text: str
    remedy: str = ""


def show(findings: Iterable[Finding]) -> int:
    """Prints each finding as it is made, and returns how many were problems."""
    console, problems = Console(soft_wrap=True), 0
    for level, subject, text, remedy in findings:
        mark = Text.assemble((level, _STYLES[level]), " " * (9 - len(level)))
        console.print(mark + Text(printable(f"{subject}: {text}")))
        if remedy:
            console.print(Text(" " * 9 + printable(remedy)))
        problems += level == "PROBLEM"
    return problems
