"""A second game server, which bets through the gateway while that and its reader are killed."""

import itertools
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from decimal import Decimal

from benchmarks.soak import feed_reader
from benchmarks.soak.feed_reader import TOKEN, ask
from benchmarks.soak.game_server import Bet
from table_controller import settle
from table_controller.gateway.server import TOKEN_VARIABLE
from table_controller.gateway.store import FILE_NAME
from tests.support.broker import wait_until
from tests.support.controller import COMMAND
from tests.support.ports import free_port

LOOK_SECONDS = 0.25
ENDINGS = {"result": "settled", "late": "returned as late"}


class ThroughTheGateway:
    def __init__(self, folder, broker_url, settings, chance):
        self.tally, self._folder, self._chance = Counter(), folder, chance
        self._url = f"http://127.0.0.1:{(port := free_port())}"
        sets = [f"--set={key}={value}" for key, value in (settings | {"web.gateway": port}).items()]
        self._commands = {
            "gateway": [*COMMAND, "gateway", "--broker", broker_url, "--data-dir", folder, *sets],
            "reader": [sys.executable, "-m", feed_reader.__name__, self._url, folder / "read.db"],
        }
        self._running, self._taken, self._unsettled = {}, {}, {}
        self._closed, self._killing = threading.Event(), threading.Lock()
        self._bettor = threading.Thread(target=self._bet)

    def __enter__(self):
        for name in self._commands:
            self._start(name)
        wait_until(self._tables_or_none)
        self._bettor.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._bettor.join()
        for process in self._running.values():
            process.kill()
            process.wait()

    def kill(self, name):
        with self._killing:
            self._running[name].kill()
            self._running[name].wait()
            self._start(name)
            self.tally[f"kills of the {name}"] += 1

    def unfinished(self, table):
        return self._unsettled.get(table, [])

    def wait_until_read(self):
        def has_all():
            with closing(sqlite3.connect(self._folder / "read.db")) as db:
                (cursor,) = db.execute("SELECT max(next) FROM pages").fetchone()
            return not ask(f"{self._url}/v1/events?after={cursor}")[1]["events"]

        wait_until(lambda: self._tables_or_none() and not any(self._unsettled.values()))
        wait_until(has_all)

    def outcome(self):
        """The bets with their endings, and counts of what is wrong with the feed."""
        with closing(sqlite3.connect(self._folder / "read.db")) as db:
            feed = [
                e for (page,) in db.execute("SELECT events FROM pages") for e in json.loads(page)
            ]
        with closing(sqlite3.connect(self._folder / FILE_NAME)) as db:
            times = dict(db.execute("SELECT player, time FROM entries WHERE kind = 'stake'"))
        lead, results, settled = time.time() - time.monotonic(), {}, defaultdict(list)
        last, wrong = {}, Counter({"WRONG: credits": 0, "WRONG: events doubled or out of order": 0})
        for event in feed:
            if event["type"] == "bet.settled":
                settled[event["data"]["bet"]].append(event["data"])
                continue
            wrong["WRONG: events doubled or out of order"] += event["sequence"] <= last.get(
                event["stream"], ""
            )
            last[event["stream"]] = event["sequence"]
            if event["type"] == "round.result":
                results.setdefault(event["data"]["round_id"], event)
        for name, bet in self._taken.items():
            bet.taken_at, news = (times[name] + 1) / 1000 - lead, settled.pop(name, [])
            reasons = [each["reason"] for each in news]
            is_void = reasons == ["result", "voided"]
            bet.endings = [ENDINGS.get(each, "returned") for each in reasons[is_void:]]
            is_paid = reasons == ["result"]
            due = settle(bet.stakes, results[bet.round_id]) if is_paid else bet.stakes
            paid = sum(Decimal(amount) for each in news for amount in each["credits"].values())
            wrong["WRONG: credits"] += bool(news) and paid != sum(due.values())
        return [*self._taken.values()], {**wrong, "WRONG: settled, and never taken": len(settled)}

    def _start(self, name):
        with (self._folder / f"{name}.log").open("a") as log:
            env = os.environ | {TOKEN_VARIABLE: TOKEN}
            self._running[name] = subprocess.Popen(
                self._commands[name], stdout=log, stderr=log, env=env
            )

    def _tables_or_none(self):
        with suppress(OSError):
            tables = ask(f"{self._url}/v1/tables")[1]
            self._unsettled |= {table["table"]: table["unsettled"] for table in tables}
            return {"tables": tables}

    def _bet(self):
        names = (f"bet-{number}" for number in itertools.count())
        while not self._closed.wait(self._chance.uniform(0.5, 1.5) * LOOK_SECONDS):
            for table in (self._tables_or_none() or {}).get("tables", ()):
                if table["phase"] == "betting":
                    stakes = {
                        self._chance.choice(("player", "banker", "tie")): self._chance.randint(
                            1, 99
                        )
                    }
                    self._place(next(names), Bet(stakes, table["round_id"]))

    def _place(self, name, bet):
        body = {"id": name, "player": name, "round_id": bet.round_id, "stakes": bet.stakes}
        while not self._closed.is_set():
            with suppress(OSError):
                if ask(f"{self._url}/v1/bets", json.dumps(body).encode())[0] in (200, 201):
                    self._taken[name] = bet
                return
            time.sleep(0.1)
