"""What pages may send, and how a refusal reaches them."""

import logging
import sqlite3
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from table_controller import InputError, StakeError

MOST_SEATS = 4

Id = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]
Words = Annotated[str, Meta(max_length=200)]
Amount = Annotated[str, Meta(pattern=r"\A(?=.*[1-9])[0-9]{1,12}(\.[0-9]{1,2})?\Z")]
Count = Annotated[int, Meta(ge=0, le=2**53)]

log = logging.getLogger(__name__)


class Window(Struct):
    """One browser window, and the tables at which it believes that it sits."""

    page: Id
    tables: Annotated[list[Id], Meta(max_length=MOST_SEATS)]


class Seat(Struct):
    page: Id
    table: Id


class Bet(Window):
    request: Id
    table: Id
    round_id: Words
    stakes: Annotated[dict[Id, Amount], Meta(min_length=1)] | None  # None is Undo


class Transfer(Struct):
    request: Id
    kind: Literal["deposit", "withdrawal"]
    amount: Amount


class Period(Struct):
    since: Count
    until: Count
    before: Words = ""


class Said(Struct):
    request: Id
    room: Words
    text: str


class Numbered(Struct):
    """A message or an entry."""

    number: Count


class Block(Struct):
    name: Words
    is_blocked: bool


def route(method: str, path: str, answer: Callable[[Request], Awaitable[Response]]) -> Route:
    async def answer_or_refuse(request: Request) -> Response:
        try:
            return await answer(request)
        except (InputError, StakeError) as error:
            raise HTTPException(
                409, f"{str(error)[0].upper()}{str(error)[1:].rstrip('.')}."
            ) from None
        except sqlite3.Error as error:
            log.error("The ledger failed: %s", error)
            raise HTTPException(503, "The ledger cannot be used just now.") from None

    return Route(path, answer_or_refuse, methods=[method])
