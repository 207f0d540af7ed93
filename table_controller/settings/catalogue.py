"""Lists every setting from its definition, for suggestions, `init` and the reference page."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from table_controller.settings.bets import BetSettings, BetsSettings
from table_controller.settings.model import Settings
from table_controller.settings.section import Section


class Entry(NamedTuple):
    default: object  # None where there is none
    description: str
    is_path: bool


@cache
def catalogue() -> dict[str, Entry]:
    """By dotted key, with NAME for the name of a bet, a device, a board of lamps, and so on."""
    return dict(_entries(Settings, ()))


def generic_key(key: tuple[str, ...]) -> str:
    if len(key) > 2 and key[0] in ("bets", "devices", "lamps", "keys", "video"):
        key = (key[0], "NAME", *key[2:])
    return ".".join(key)


def _entries(section: type[Section], above: tuple[str, ...]) -> Iterator[tuple[str, Entry]]:
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)]
        if not inner:
            default = None if field.is_required() else field.default
            yield (
                generic_key((*above, name)),
                Entry(default, field.description or "", Path in kinds),
            )
        elif inner[0] is field.annotation:
            yield from _entries(inner[0], (*above, name))
        else:
            yield from _entries(inner[0], (*above, name, "NAME"))
    if section is BetsSettings:
        yield from _entries(BetSettings, (*above, "NAME"))
