"""Decides which messages on `commands` get through. A reason never repeats a message's text."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from table_controller.contract.requests import Request
from table_controller.contract.times import format_time, parse_time
from table_controller.mqtt.keys import Key
from table_controller.mqtt.rates import Allowance
from table_controller.mqtt.signing import (
    MAX_COMMAND_BYTES,
    MAX_LIFE_SECONDS,
    Command,
    Id,
    is_signed_with,
    signed_lines,
)
from table_controller.table.commands.vocabulary import (
    COMMANDS,
    BadCommand,
    parse_command,
    parse_resend,
    voids_by_number,
)

COMMANDS_PER_SECOND = 20  # for each key, so that one sender cannot lock another out
COMMAND_BURST = 100

# For refusals made without a look at the journal, which alone knows whether an id has acted.
MAY_HAVE_ACTED = "If this is a repeat, an earlier copy may have acted"
TRY_AGAIN = f"{MAY_HAVE_ACTED}: send the same message again, with the same id"


class Admitted(NamedTuple):
    id: str
    request: Request


class Resend(NamedTuple):
    id: str
    first: int
    last: int
    stream: str | None


class TurnedAway(NamedTuple):
    id: str | None  # None if there is nobody to answer
    reason: str
    by: str | None = None  # known only from a good signature


class _Identified(msgspec.Struct):
    id: Id


class Gate:
    def __init__(self, table: str, keys: Sequence[Key]) -> None:
        self._table = table
        self._keys = keys
        self._allowances = {key: Allowance(COMMANDS_PER_SECOND, COMMAND_BURST) for key in keys}

    def check(self, payload: bytes, retained: bool) -> Admitted | Resend | TurnedAway:
        if len(payload) > MAX_COMMAND_BYTES:
            return TurnedAway(None, f"a command is at most {MAX_COMMAND_BYTES} bytes")
        try:
            command = msgspec.json.decode(payload, type=Command)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            return _malformed(payload, error)
        if not all(line.isprintable() for line in signed_lines(command)):
            return TurnedAway(command.id, "a field holds a control character")
        if retained:
            return TurnedAway(command.id, "it is retained. Publish commands without that flag")
        if command.table != self._table:
            return TurnedAway(command.id, f"it names another table. This is {self._table}")
        try:
            if run := parse_resend(command.command):
                return Resend(command.id, *run, command.stream)
        except BadCommand as error:
            return TurnedAway(command.id, str(error))
        return self._check_signed(command)

    def _check_signed(self, command: Command) -> Admitted | TurnedAway:
        if not command.signature:
            return TurnedAway(command.id, "it is not signed")
        key = next((key for key in self._keys if is_signed_with(command, key.secret)), None)
        if key is None:
            remedy = "Get one from the table's technician"
            return TurnedAway(command.id, f"its signature fits none of this table's keys. {remedy}")
        by = f"{command.sender or 'nobody'} (key {key.name})"
        if reason := _unfit(command):
            return TurnedAway(command.id, reason, by)
        if not self._allowances[key].take():
            return TurnedAway(command.id, f"too many commands with this key. {TRY_AGAIN}", by)
        # With the key's name in it, one key cannot use up another's ids.
        once = f"{key.name}:{command.id}"
        request = Request(
            command.command, by, key.manager, command.round_id, command.incident, once
        )
        return Admitted(command.id, request)


def _unfit(command: Command) -> str | None:
    if not command.sender:
        return "it must name its sender"
    try:
        expires_ms = parse_time(command.expires or "")
    except (ValueError, OverflowError):
        return "it must say when it expires, as in 2026-03-01T12:00:30Z"
    now_ms = int(time.time() * 1000)
    if expires_ms < now_ms:
        return (
            f"it has expired. The table's clock says {format_time(now_ms)}. "
            f"{MAY_HAVE_ACTED}: look at the table before you give the command anew"
        )
    if expires_ms > now_ms + MAX_LIFE_SECONDS * 1000:
        return (
            f"it must expire within {MAX_LIFE_SECONDS} seconds. "
            f"The table's clock says {format_time(now_ms)}"
        )
    try:
        name, argument = parse_command(command.command)
    except BadCommand as error:
        return str(error)
    if COMMANDS[name].scope == "round" and not (command.round_id or command.incident):
        return f"{name} must name the round or the incident that it means"
    if voids_by_number(name, argument) and not command.round_id:
        return "void by number must name the round that the table shows. Or void by the round's id"
    return None


def _malformed(payload: bytes, error: Exception) -> TurnedAway:
    try:
        command_id = msgspec.json.decode(payload, type=_Identified).id
    except (msgspec.DecodeError, ValueError, RecursionError):
        return TurnedAway(None, "it is not a JSON object with an id")
    # msgspec names the field and the type that it expected, never the value.
    reason = f"it is malformed: {error}" if isinstance(error, msgspec.DecodeError) else "not UTF-8"
    return TurnedAway(command_id if command_id.isprintable() else None, reason)
