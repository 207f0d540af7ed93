"""Pushes changes to the open pages by topic. There are too many pages for polling."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable

from starlette.requests import Request
from starlette.responses import Response

from table_controller.web.live import HEARTBEAT_SECONDS, Streams

Topic = tuple[str, str]  # a kind of news, and the table, room or player that it is about
Render = Callable[[str, str], object]

ANY = "*"
RETURNS_A_SECOND = 180
TOLD_AT_ONCE = 16  # pages updated per turn of the event loop; fewer favours bets over updates
PRIVATE = ("me", "chat", "rooms")  # before these are sent, the session is checked again


class _Page:
    def __init__(self, name: str | None, due: Iterable[Topic], turns: asyncio.Semaphore) -> None:
        self.name, self._turns = name, turns
        self.due = dict.fromkeys(due)  # a set, so a slow page gets only the latest state
        self.changed = asyncio.Event()
        self._beat_at = 0.0

    async def pause(self) -> None:
        loop = asyncio.get_running_loop()
        if loop.time() >= self._beat_at - 0.1:  # reuse the pending heartbeat timer
            self._beat_at = loop.call_later(HEARTBEAT_SECONDS, self.changed.set).when()
        await self.changed.wait()
        async with self._turns:  # update pages in batches, so that bets are served in between
            await asyncio.sleep(0)
        self.changed.clear()


class Pages:
    def __init__(self) -> None:
        self._readers: dict[Topic, set[_Page]] = {}
        self._open = 0
        self._turns = asyncio.Semaphore(TOLD_AT_ONCE)

    @property
    def return_seconds(self) -> float:
        """The jitter for pages that reconnect, so that they do not all arrive at once."""
        return self._open / RETURNS_A_SECOND

    def touch(self, kind: str, key: str = "", but: str = "") -> None:
        """Marks a topic as changed, except for the page `but`, which has the change already."""
        for topic in ((kind, key), (kind, ANY)):
            for page in self._readers.get(topic, ()):
                if page.name != but:
                    page.due[kind, key] = None
                    page.changed.set()

    def count(self, kind: str, key: str) -> int:
        return len(self._readers.get((kind, key), ()))

    def respond(
        self,
        request: Request,
        topics: list[Topic],
        render: Render,
        is_allowed: Callable[[], object],
        keys: Iterable[str] = (),
    ) -> Response:
        """Streams each topic's state, then its changes. A topic for ANY starts with all `keys`."""
        streams: Streams = request.app.state.streams
        due = ((kind, each) for kind, key in topics for each in (keys if key == ANY else [key]))
        page = _Page(request.query_params.get("page"), due, self._turns)

        def updates() -> list[tuple[str, object]]:
            due, page.due = page.due, {}
            if any(kind in PRIVATE for kind, _ in due) and not is_allowed():
                return [("signed_out", None)]
            return [(kind, news) for kind, key in due if (news := render(kind, key)) is not None]

        async def stream() -> AsyncIterator[bytes]:
            for topic in topics:
                self._readers.setdefault(topic, set()).add(page)
            self._open += 1
            try:
                async for chunk in streams.follow(updates, page.pause):
                    yield chunk
            finally:
                self._open -= 1
                for topic in set(topics):
                    self._readers[topic].discard(page)
                    if not self._readers[topic]:
                        del self._readers[topic]

        return streams.respond(stream())
