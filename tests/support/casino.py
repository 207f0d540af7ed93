"""Real tables on a real broker, with `play` following them."""

import json
import time
import uuid
from contextlib import ExitStack
from functools import partial

from table_controller.client.consumer import consumer_for
from table_controller.contract.requests import Request
from table_controller.mqtt.publisher import resending
from table_controller.player.audit import audit
from table_controller.player.server import serving
from table_controller.runtime import table_thread
from table_controller.runtime.clock import Clock
from table_controller.runtime.controller import Controller
from tests.support.broker import PATIENCE, Mosquitto, wait_until
from tests.support.controller import AT_ONCE, PtyScanner
from tests.support.ports import free_port
from tests.support.screens import access_for_ana, client_of, settings_of

BETTING_SECONDS, RESULT_SECONDS = 90, 900
RULES = AT_ONCE | {
    "rounds.open": "dealer",
    "rounds.betting_seconds": BETTING_SECONDS,
    "rounds.result_seconds": RESULT_SECONDS,
    "web.listen": "off",
}


class TablesTime:
    """The tables' PCs run in real time, and can skip ahead, so no test races a betting window."""

    skipped = 0.0

    def wall(self):
        return time.time() + self.skipped

    def monotonic(self):
        return time.perf_counter() + self.skipped

    def time_ns(self):
        return int(self.wall() * 1e9)


class Table:
    def __init__(self, casino, table_id, values):
        self.id, self._casino = table_id, casino
        self._running = casino.enter_context(ExitStack())
        self._scanner = casino.enter_context(PtyScanner())
        own = {"table.id": table_id, "devices.scanner.port": self._scanner.port}
        self._settings = settings_of(RULES | own | {"mqtt.url": casino.broker.url} | values)
        self.start()

    def start(self):
        controller = Controller(self._settings, self._casino.folder / self.id)
        self._controller = self._running.enter_context(controller)
        wait_until(lambda: self.state["prompt"] not in ("connect_reader", "wait_for_broker"))

    def stop(self):
        self._running.close()

    @property
    def state(self):
        return json.loads(self._controller._table.latest().state)

    def command(self, text):
        reply = self._controller.submit(Request(text, "ana", manager=True)).result(PATIENCE)
        assert reply.accepted, reply.reason

    def open_round(self):
        """Returns its id, once `play` takes bets on it."""
        if self.state["phase"] == "result":
            self._skip(RESULT_SECONDS)
            wait_until(lambda: self.state["phase"] != "result")
        self.command("round")
        round_id = self.state["round_id"]

        def is_open(casino):
            table = casino.tables.by_id.get(self.id)
            return table and table.closes and table.felt.round_id == round_id

        wait_until(lambda: self._casino.play.visit(is_open), "bets to open")
        return round_id

    def _skip(self, seconds):
        self._casino.time.skipped += seconds
        self._controller._table.catch_up(PATIENCE)  # which wakes it

    def close_bets(self):
        if self.state["phase"] in ("betting", "last_bets"):
            self._skip(BETTING_SECONDS)
        wait_until(lambda: self.state["phase"] == "dealing")

    def scan(self, *cards):
        self._scanner.scan(*cards)

    def deal(self, cards):
        self.close_bets()
        self.scan(*cards)
        wait_until(lambda: self.state["phase"] not in ("dealing", "confirming"))


class Casino(ExitStack):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.folder, self.time, self.port = folder, TablesTime(), free_port()
        clock = partial(Clock, wall=self.time.wall, monotonic=self.time.monotonic)
        monkeypatch.setattr(table_thread, "Clock", clock)
        monkeypatch.setattr(resending, "time", self.time)
        self.broker = self.enter_context(Mosquitto(folder))
        self._serving = self.enter_context(ExitStack())

    def table(self, table_id="table-1", values=()):
        return Table(self, table_id, dict(values))

    def restart(self, values=()):
        """At the same address."""
        self._serving.close()
        settings = settings_of({"mqtt.url": self.broker.url, "web.play": self.port, **dict(values)})
        follow = partial(consumer_for, settings)
        self.play = self._serving.enter_context(
            serving(follow, self.folder, settings, settings.video, access_for_ana())
        )
        self.url = self.play.url
        return self

    def cookie_of(self, name):
        """Adds the player if need be, without the cost of a password."""

        def sign_in(casino):
            if casino.accounts.password_hash(name) is None:
                casino.accounts.add(name, "none")
            return {casino.accounts.cookie: casino.accounts.start_session(name)}

        return self.play.visit(sign_in)

    def player(self, name="ada"):
        return Player(self.enter_context(client_of(self.url, cookies=self.cookie_of(name))))

    def balance(self, name="ada"):
        return self.play.visit(lambda casino: casino.ledger.balance(name))

    def wait_for_balance(self, balance, name="ada"):
        wait_until(
            lambda: self.balance(name) == balance, lambda: f"{balance}: {self.balance(name)}"
        )

    def faults(self):
        return audit(self.folder).faults


class Player:
    def __init__(self, client):
        self.client = client

    def send(self, path, **body):
        return self.client.post(path, json={"request": uuid.uuid4().hex, **body})

    def bet(self, round_id, stakes, **more):
        """`stakes` of None is Undo."""
        table = round_id.partition(".")[0]
        window = {"page": "one", "tables": [table], "table": table}
        return self.send("/bet", **window | {"round_id": round_id, "stakes": stakes} | more)

    def history(self, **period):
        return self.send("/history", **{"since": 0, "until": 2**52} | period).json()
