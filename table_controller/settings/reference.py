"""The reference page's table: `python -m table_controller.settings.reference` rewrites it."""

import json
from pathlib import Path

from table_controller.settings.catalogue import catalogue

HEADING = "## Every setting\n"


def updated(page: str) -> str:
    rows = [
        f"| `{key}` | {_default(entry.default)} | {entry.description} |\n"
        for key, entry in catalogue().items()
    ]
    table = "| key | default | meaning |\n|---|---|---|\n" + "".join(rows)
    return f"{page.partition(HEADING)[0]}{HEADING}\n{table}"


def _default(value: object) -> str:
    if value in (None, "", {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


if __name__ == "__main__":
    path = Path("docs/settings.md")
    path.write_text(updated(path.read_text("utf-8")), "utf-8")
