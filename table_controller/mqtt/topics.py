"""A table's topics, and the small documents on `status` and `replies`."""

import re
from typing import Literal, NamedTuple, Self

from msgspec import Struct

from table_controller.errors import InputError
from table_controller.words import Args, Phrase

CONTENT_TYPE = "application/cloudevents+json"  # of events
TABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


def check_table_id(table: str) -> str:
    if not TABLE_ID.fullmatch(table):
        raise InputError("a table's id has up to 64 letters, digits, - and _")
    return table


class Topics(NamedTuple):
    events: str
    state: str
    roads: str
    status: str
    commands: str
    replies: str
    resent: str

    @classmethod
    def of(cls, prefix: str, table: str) -> Self:
        return cls(*(f"{prefix}/{table}/{name}" for name in cls._fields))


class Status(Struct, omit_defaults=True):
    """`offline` follows a clean stop, and `lost` is the last will. `fault` needs a technician."""

    status: Literal["online", "offline", "lost"]
    fault: str | None = None
    warning: str | None = None  # needs a technician too, but play goes on
    code: str | None = None  # of the fault, or else of the warning
    args: Args | None = None


class CommandReply(Struct, omit_defaults=True):
    """Answers the command with this `id`. `oldest` comes when `resend` reaches back too far.

    `time`, by the table's clock, comes when it asks for an event that is still to come.
    """

    id: str
    accepted: bool
    reason: str | None
    oldest: int | None = None
    time: str | None = None
    code: str | None = None  # with `args`, the facts of `reason`
    args: Args | None = None

    @classmethod
    def refusing(
        cls, id: str, why: Phrase, *, oldest: int | None = None, time: str | None = None
    ) -> Self:
        return cls(id, False, str(why), oldest, time, why.code, why.args)
