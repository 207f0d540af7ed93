"""Keeps open pages up to date, with server-sent events.

Each page's stream polls at a fixed pace, and the table never wakes it. So a card costs the table
nothing, a burst becomes one message, and a slow page skips ahead instead of queueing.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

import msgspec
from starlette.requests import Request
from starlette.responses import StreamingResponse

from table_controller.web.refusals import Refused
from table_controller.words import refusal

LOOK_SECONDS = 0.08
HEARTBEAT_SECONDS = 1.5  # a page that hears nothing for 5 says that it is out of date
MAX_PAGES = 128

# Gives what has changed since it was last called, as (kind, anything that makes JSON).
Updates = Callable[[], Iterable[tuple[str, object]]]
Pause = Callable[[], Awaitable[None]]


class Streams:
    """All of one server's open pages."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.open = 0
        self.ending = False
        self._next_look: asyncio.Event | None = None

    async def until_next_look(self) -> None:
        """All pages poll at the same instant, so that the thread wakes only once."""
        if self._next_look is None:
            self._next_look = asyncio.Event()
            delay = LOOK_SECONDS - time.monotonic() % LOOK_SECONDS
            self._timer = asyncio.get_running_loop().call_later(delay, self.look_now)
        await self._next_look.wait()

    def look_now(self) -> None:
        if self._next_look:
            self._next_look.set()
            self._next_look = None
            self._timer.cancel()

    def respond(self, stream: AsyncIterator[bytes]) -> StreamingResponse:
        if self.open >= self.most:
            raise Refused(503, refusal("too_many_pages", most=self.most))
        headers = {"X-Accel-Buffering": "no"}
        return StreamingResponse(stream, media_type="text/event-stream", headers=headers)

    async def follow(self, updates: Updates, pause: Pause) -> AsyncIterator[bytes]:
        self.open += 1
        try:
            heartbeat_at = 0.0
            while not self.ending:
                messages = list(updates())
                if messages or time.monotonic() >= heartbeat_at:
                    heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS
                    yield b"data: %b\n\n" % msgspec.json.encode(messages)
                await pause()
        finally:
            self.open -= 1


def ending_news(kind: str, shoe: int, number: int, round_id: str) -> dict[str, object]:
    """What players are told of a round that is voided or cancelled."""
    return {"how": kind.removeprefix("round."), "shoe": shoe, "round": number, "round_id": round_id}


def live_response(request: Request, updates: Updates) -> StreamingResponse:
    streams: Streams = request.app.state.streams
    return streams.respond(streams.follow(updates, streams.until_next_look))
