"""Stands where a controller would behind a `TableLink`: numbered events, kept in a list."""

import json
import threading
from concurrent.futures import Future
from contextlib import contextmanager

from table_controller.contract.requests import Reply, Update
from table_controller.mqtt.publisher.link import TableLink
from table_controller.settings.loading import Layers


def settings_of(**values):
    """`mqtt__url="..."` is the setting mqtt.url."""
    pairs = [f"{name.replace('__', '.')}={value}" for name, value in values.items()]
    return Layers.read(None, pairs).settings()


def event_of(sequence, stream="one", table="table-1", **more):
    return {
        "specversion": "1.0",
        "id": f"{stream}-{sequence}",
        "source": f"/tables/{table}",
        "type": "table.opened",
        "stream": stream,
        "sequence": f"{sequence:012}",
        "data": {},
        **more,
    }


class StubTable:
    def __init__(self, stream="one", table="table-1"):
        self.stream, self.table = stream, table
        self.events = []
        self.archived = 0
        self.mark = 0
        self.moment = {"round_id": None, "incident": None}
        self.requests, self.connections, self.notices = [], [], []
        self.reply = Reply(True)
        self._listeners = []
        self._lock = threading.Lock()
        self.emit(0)

    @contextmanager
    def linked(self, url, **values):
        settings = settings_of(mqtt__url=url, table__id=self.table, **values)
        link = TableLink(
            settings,
            url,
            self,
            self,
            lambda *news: self.connections.append(news),
            self.notices.append,
        )
        link.start()
        try:
            yield link
        finally:
            link.stop()
            self._listeners.clear()

    @property
    def connected(self):
        return bool(self.connections) and self.connections[-1][0]

    def emit(self, count=1, fault=None, warning=None):
        with self._lock:
            first = len(self.events) + 1
            new = [
                json.dumps(event_of(number, self.stream, self.table)).encode()
                for number in range(first, first + count)
            ]
            self.events += new
            state = {"stream": self.stream, "sequence": f"{len(self.events):012}", **self.moment}
            roads = b'{"shoe":1}'
            self._latest = Update(
                new, len(self.events), json.dumps(state).encode(), roads, fault, warning
            )
            for listener in self._listeners:
                listener(self._latest)

    def latest(self):
        return self._latest

    def listen(self, listener):
        self._listeners.append(listener)

    def submit(self, request):
        self.requests.append(request)
        future = Future()
        if self.reply:
            future.set_result(self.reply)
        return future

    def events_after(self, sequence, limit):
        start = max(sequence, self.archived)
        return self.events[start : start + limit]

    def delivered(self):
        return self.mark

    def mark_delivered(self, sequence):
        self.mark = sequence
