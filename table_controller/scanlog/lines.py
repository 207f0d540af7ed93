"""Parses one line of a scan log."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec

from table_controller.contract.inputs import Command, Input, Notice, Scan
from table_controller.contract.payloads import face_of, says_no_read
from table_controller.contract.times import parse_time
from table_controller.game.cards import parse_card
from table_controller.scanlog.files import MAX_LINE_CHARACTERS
from table_controller.scanlog.spelling import AT_LINES
from table_controller.settings.loading import DEFAULT_DEVICE
from table_controller.table.commands.vocabulary import (
    BadCommand,
    parse_barcode,
    parse_command,
    parse_resend,
)
from table_controller.text import suggestion

MAX_PAYLOAD_CHARACTERS = 256
DIRECTIVES = ("origin", "edition", "codes", "state")

_TIME = re.compile(
    r"\[?(?P<day>\d{4}-\d\d-\d\d|\d{8}(?=T))(?:T|\s+)"
    r"(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+|,\d+(?=[Z+-])|,\d{3,9}\b)?)?|\d{6}(?:\.\d+)?)"
    r"(?: ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?\]?(?=$|[\s,;])",
    re.IGNORECASE | re.ASCII,
)
_LOOKS_LIKE_A_TIME = re.compile(r"\[?(\d{1,4}[-/.]\d\d?[-/.]\d|\d\d?:\d\d)")
_ZONE_NAME = re.compile(r"([WCE]ES?T|(AE|[ECMP])[SD]T|[BIJK]ST|MSK|PHT|SGT|HKT)(?=[\s,;])")
_PADDING = "".join(map(chr, range(33))) + '\x7f\xa0\u200b\u3000\ufeff,;"'
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # in a log that was saved from a terminal
_SEPARATORS = re.compile(r"[\s,;\x00-\x1f]+")
_SCANNER_PREFIX = re.compile(r"^(\(B)?(\][A-Za-z].(?=.))?")  # a terminal escape's tail; an AIM id


class BadLine(ValueError):
    pass


class Directive(NamedTuple):
    """A line that configures the replay: `!set`, or one of `DIRECTIVES`."""

    name: str
    text: str


def parse_line(
    line: str, codes: Mapping[str, str] | None = None
) -> tuple[int | None, list[Input | Directive]]:
    """Returns the line's time and contents. `codes` tells a code with spaces from several cards."""
    time = None
    # Fast path: a timestamp in our own format, then one card.
    if line[23:25] == "Z " and line[16] == ":" and line[19] == ".":
        time = _own_time(line)
    if time is not None:
        line = line[25:]
    if codes and (bare := line.rstrip()) in codes:
        return time, [Scan(bare, DEFAULT_DEVICE)]

    if len(line) > MAX_LINE_CHARACTERS + 1:
        raise BadLine(f"a line has at most {MAX_LINE_CHARACTERS:,} characters")
    text = _COLOUR.sub("", line).lstrip(_PADDING)
    if time is None:
        time, text = _split_time(text)
    if text[:4].lower() == "!set" and not text[4:5].strip():
        return time, [Directive("set", _setting_without_comment(text[4:]))]
    text = text.partition("#")[0].rstrip(_PADDING)
    if not text:
        return time, []
    if time is not None and (zone := _ZONE_NAME.match(text)) and zone[0] not in (codes or {}):
        raise BadLine(f"write {zone[0]} as an offset, as in 2026-03-01T13:00:00+01:00")
    if text[0] == "!":
        return time, [_command(text[1:])]
    if text[0] == "@":
        return time, [_at_line(text[1:])]
    return time, [*_scans(text, codes or {})]


def _own_time(line: str) -> int | None:
    seconds = line[17:19] + line[20:23]
    minute = _minute(line[:16])
    if minute is None or not (seconds.isascii() and seconds.isdecimal() and seconds < "6"):
        return None
    return minute + int(seconds)


@lru_cache(maxsize=4)
def _minute(text: str) -> int | None:
    try:
        return parse_time(text)
    except ValueError:
        return None


def _split_time(text: str) -> tuple[int | None, str]:
    match = _TIME.match(text.replace('"', " ", 1).partition("#")[0])
    if match:
        zone = (match["zone"] or "").upper()
        clock = "0" + match["clock"] if match["clock"][1] == ":" else match["clock"]
        try:
            time = parse_time(f"{match['day']}T{clock}{'Z' if zone in ('UTC', 'GMT') else zone}")
        except (ValueError, OverflowError) as error:
            raise BadLine(f"{match[0]} is not a time: {error}") from None
        rest = text[match.end() :].lstrip(_PADDING)
        if re.match(r"[AP]M\b", rest, re.IGNORECASE):
            raise BadLine("write the time on the 24-hour clock, as in 2026-03-01T13:00:00Z")
        return time, rest
    if _LOOKS_LIKE_A_TIME.match(text):
        raise BadLine("the time is not ISO 8601. Write it as in 2026-03-01T12:00:00.000Z")
    return None, text


def _setting_without_comment(pair: str) -> str:
    quoted = pair.partition("=")[2].lstrip().startswith(('"', "'", "[", "{"))
    return (pair if quoted else pair.partition("#")[0]).strip()  # TOML knows its own comments


def _command(text: str) -> Command | Notice:
    try:
        if parse_resend(text, any_range=True):
            return Notice(text)
        return Command(*parse_command(text))
    except BadCommand as error:
        raise BadLine(f"!{text[:40]}: {error}") from None


def _at_line(text: str) -> Input | Directive:
    name, _, fields = text.partition(" ")
    if name in DIRECTIVES:
        return Directive(name, fields)
    if name not in AT_LINES:
        hint = suggestion(name, [*AT_LINES, *DIRECTIVES])
        raise BadLine(f"there is no @{name[:40]} line.{hint}")
    try:
        told: Input = msgspec.json.decode(fields or "{}", type=AT_LINES[name])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise BadLine(f"@{name}: {error}") from None
    if isinstance(told, Command):
        checked = _command(f"{told.name} {told.argument}")
        if isinstance(checked, Notice):
            return checked
        told.name, told.argument = checked.name, checked.argument
    if isinstance(told, Scan):
        _scan(told.payload)
    return told


def _scans(text: str, codes: Mapping[str, str]) -> Iterator[Scan]:
    """Marks a card that recurs on one line as `anew`, so it is not dropped as a repeat."""
    earlier: set[str] = set()
    for payload in _payloads(text, codes):
        scan = _scan(payload)
        if face := face_of(payload, codes):
            scan.anew = face in earlier
            earlier.add(face)
        yield scan


def _payloads(text: str, codes: Mapping[str, str]) -> list[str]:
    whole = _as_code(text, codes)
    if _means_something(whole, codes):
        return [whole]
    pieces = [_as_code(piece, codes) for piece in _SEPARATORS.split(text) if piece.strip('"')]
    if not any(_means_something(piece, codes) for piece in pieces):
        return [whole]
    if any(piece.startswith("!") for piece in pieces):
        raise BadLine("a command needs a line of its own")
    return pieces


def _as_code(text: str, codes: Mapping[str, str]) -> str:
    if text in codes:
        return text
    text = _SCANNER_PREFIX.sub("", text.strip('"'))
    card = None if text.isascii() else parse_card(text)  # suit symbols
    return card if card and codes.get(card) == card else text


def _means_something(payload: str, codes: Mapping[str, str]) -> bool:
    known = face_of(payload, codes) is not None or says_no_read(payload)
    return known or (" " not in payload and parse_barcode(payload) is not None)


def _scan(payload: str) -> Scan:
    if len(payload) > MAX_PAYLOAD_CHARACTERS:
        raise BadLine(
            f"a payload has at most {MAX_PAYLOAD_CHARACTERS} characters. "
            "If these are a device's raw bytes, name its --driver."
        )
    return Scan(payload, DEFAULT_DEVICE)
