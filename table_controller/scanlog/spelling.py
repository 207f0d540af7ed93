"""Formats inputs as scan-log lines, which `lines` parses back exactly."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

import msgspec

from table_controller.contract import inputs
from table_controller.contract.inputs import Command, Configure, Input, Scan, Tick
from table_controller.contract.times import format_time
from table_controller.settings.configure import settings_of
from table_controller.settings.loading import DEFAULT_DEVICE

LISTED_CODES = "listed"  # as `cards.codes`: the table follows on `@codes` lines
CODES_PER_LINE = 16

AT_LINES: dict[str, type[Input]] = {
    "scan": inputs.Scan,
    "command": inputs.Command,
    "shoe": inputs.Report,
    "felt": inputs.Felt,
    "stall": inputs.Stall,
    "link": inputs.Link,
    "broker": inputs.Broker,
    "unheard": inputs.Unheard,
    "takeover": inputs.Takeover,
    "clock": inputs.ClockAhead,
    "notice": inputs.Notice,
    "start": inputs.Start,
}
_AT_NAMES = {kind: name for name, kind in AT_LINES.items()}

# Cannot be mistaken for a separator, a comment or a time.
_PLAIN_PAYLOAD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*|[0-9]{1,7}[A-Za-z]*")
_BARE_VALUE = re.compile(r"[A-Za-z0-9_.-]+")


def spell(told: Input, now: int | None) -> str:
    """One line, or several for `Configure`."""
    text = _spell(told)
    return text if now is None else f"{format_time(now)} {text}".rstrip()


def origin_line(table_id: str, stream: str) -> str:
    return _at("origin", {"table": table_id, "stream": stream})


def state_lines(configure: Configure, saved: bytes) -> str:
    """Returns the lines that restore a saved state, for a log that starts mid-journal."""
    return f"{_spell(configure)}\n{_at('state', msgspec.Raw(saved))}"


def _spell(told: Input) -> str:
    match told:
        case Scan(payload, device) if device in (None, DEFAULT_DEVICE):
            if told == Scan(payload, device) and _PLAIN_PAYLOAD.fullmatch(payload):
                return payload
        case Command(name, argument) if told == Command(name, argument):
            if _BARE_VALUE.fullmatch(name + argument):
                return f"!{name} {argument}".rstrip()
        case Tick():
            return ""
        case Configure():
            return "\n".join(_setting_lines(told))
    return _at(_AT_NAMES[type(told)], told)


def _at(name: str, fields: object) -> str:
    # ASCII only, so that no text from a device can end the line or reach a terminal.
    text = json.dumps(msgspec.json.decode(msgspec.json.encode(fields)))
    return f"@{name} " + text.replace("#", r"\u0023").replace("\x7f", r"\u007f")


def _setting_lines(configure: Configure) -> Iterator[str]:
    yield f"@edition {configure.rules.edition}"
    for key, value in settings_of(configure.rules):
        bare = isinstance(value, str) and _BARE_VALUE.fullmatch(value)
        yield f"!set {key}={value if bare else _toml(value)}"
    yield f"!set cards.codes={configure.codes_name or LISTED_CODES}"
    if configure.codes_name is None:
        codes = list(configure.codes.items())
        for start in range(0, len(codes), CODES_PER_LINE):
            yield _at("codes", dict(codes[start : start + CODES_PER_LINE]))


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, str) or value is None:
        safe = [
            char if char.isprintable() and char not in '"\\' else f"\\U{ord(char):08x}"
            for char in value or ""
        ]
        return '"' + "".join(safe) + '"'
    return json.dumps(value)
