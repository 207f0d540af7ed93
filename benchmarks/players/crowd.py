"""Simulated players who make the page's requests, over plain sockets to save CPU time."""

import asyncio
import itertools
import json
import re
import time
from contextlib import closing, suppress
from dataclasses import dataclass

import msgspec

FIRST_RETRY_SECONDS, RETRY_SECONDS, RESEND_SECONDS = 0.3, 1, 0.5  # as the page's
RETURN_SECONDS = 5  # over which the crowd arrives at first
AFTER_THE_CLOSE_SECONDS = 1.5  # some bets are sent too late on purpose
BETS = {"banker": 5, "player": 5, "tie": 1, "player_pair": 1, "banker_pair": 1}
_NEWS = msgspec.json.Decoder(list[tuple[str, msgspec.Raw]])
_LOST = (OSError, asyncio.IncompleteReadError)


@dataclass
class Sent:
    request: str
    round_id: str
    stakes: dict | None  # None is Undo
    at: float
    answered_at: float = 0.0
    status: int = 0


class Player:
    def __init__(self, name, cookie, table, port, chance):
        self.name, self.sent, self.shown_at = name, [], {}
        self.connected_at = []
        self.is_leaving = False
        self._table, self._port, self._chance = table, port, chance
        host = f"127.0.0.1:{port}"
        self._head = f"Host: {host}\r\nOrigin: http://{host}\r\nCookie: {cookie}\r\n"
        self._rounds, self._round_id = asyncio.Queue(), None
        self._ids, self._return_seconds = itertools.count(), RETURN_SECONDS
        self._link = self._unread = None
        self._has_news = self._may_bet = False  # a page cannot bet before the stream says so

    @property
    def is_waiting(self):
        return bool(self.sent) and not self.sent[-1].status

    async def play(self):
        await asyncio.gather(self._watch(), self._bet())

    async def ask(self, method, path, body=""):
        """Returns the HTTP status. Reconnects if the server has closed the connection."""
        if self._link is None or self._link[0].at_eof():
            self.hang_up()
            self._link = await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._link
        head = f"{method} {path} HTTP/1.1\r\n{self._head}Content-Length: {len(body)}\r\n\r\n"
        writer.write((head + body).encode())
        answer = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
        if path == "/bet" and answer[9:12] == b"200":
            self._take_own(msgspec.json.decode(content))
        return int(answer[9:12])

    def hang_up(self):
        if self._link:
            self._link[1].close()
        self._link = None

    async def _watch(self):
        request = f"GET /live?page=one&table={self._table} HTTP/1.1\r\n{self._head}\r\n".encode()
        while True:
            was_connected, self._has_news, self._may_bet = self._has_news, False, False
            later = RETRY_SECONDS + self._chance.uniform(0, self._return_seconds)
            await asyncio.sleep(FIRST_RETRY_SECONDS if was_connected else later)
            with suppress(*_LOST):
                reader, writer = await asyncio.open_connection("127.0.0.1", self._port, limit=2**20)
                with closing(writer):
                    writer.write(request)
                    await reader.readuntil(b"\r\n\r\n")
                    self.connected_at.append(time.time())
                    async for line in reader:
                        if line.startswith(b"data: "):
                            for kind, news in _NEWS.decode(line[6:]):
                                self._take(kind, news)

    def _take(self, kind, news):
        self._has_news = True
        if kind == "me":
            self._take_own(msgspec.json.decode(news))
        elif kind == "table":
            table = msgspec.json.decode(news)
            self._may_bet |= table["seconds_left"] > 0
            if table["seconds_left"] and table["felt"]["round_id"] != self._round_id:
                self._round_id = table["felt"]["round_id"]
                self._rounds.put_nowait((self._round_id, table["seconds_left"]))

    def _take_own(self, me):
        self._unread = me["news"] and me["news"][0]["number"]
        self._return_seconds = me["return_seconds"]
        for ticket in me["recent"].get(self._table, ()):
            if ticket["ending"] == "result" and ticket["paid"]:
                self.shown_at.setdefault(ticket["round_id"], time.time())

    async def _bet(self):
        chance = self._chance
        while True:
            round_id, seconds = await self._rounds.get()
            if self._unread:
                with suppress(*_LOST):  # the player presses OK
                    await self.ask("DELETE", "/news", json.dumps({"number": self._unread}))
                self._unread = None
            now, span = time.time(), seconds + AFTER_THE_CLOSE_SECONDS
            moments = sorted(now + chance.uniform(0, span) for _ in range(chance.randint(1, 3)))
            for number, moment in enumerate(moments):
                await asyncio.sleep(moment - time.time())
                (bet,) = chance.choices(list(BETS), list(BETS.values()))
                stakes = {bet: chance.choice(("1", "5", "25", "2.55"))}
                if self._may_bet and not self.is_leaving:
                    await self._send(round_id, None if number and chance.random() < 0.2 else stakes)

    async def _send(self, round_id, stakes):
        sent = Sent(str(next(self._ids)), round_id, stakes, time.time())
        self.sent.append(sent)
        window = {"page": "one", "tables": [self._table], "table": self._table}
        body = json.dumps(
            {**window, "request": sent.request, "round_id": round_id, "stakes": stakes}
        )
        for tries in itertools.count():
            try:
                sent.status, sent.answered_at = await self.ask("POST", "/bet", body), time.time()
                return
            except _LOST:
                self.hang_up()
                await asyncio.sleep(RESEND_SECONDS if tries else 0)  # the first retry is immediate
