"""Runs the tables, `play` and the crowd, and kills `play` and the broker at intervals."""

import asyncio
import gc
import random
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from decimal import Decimal

import psutil

from benchmarks.players.crowd import Player
from benchmarks.players.dealer import Dealer
from benchmarks.players.verdict import judge_money, spread
from table_controller.client.ledger import reading, writing
from table_controller.player.accounts import WELCOME, Accounts
from table_controller.player.audit import audit
from tests.support.broker import PATIENCE, Mosquitto, Subscriber
from tests.support.controller import COMMAND, cli
from tests.support.ports import free_port

DEPOSIT = Decimal(50_000)
BROKER_DOWN_SECONDS = 2
RECONNECT_SECONDS = 3  # tables and `play` try their broker at least every 2 seconds


class Server:
    def __init__(self, folder, url):
        self.port, self.cpu_seconds, self.most_bytes = free_port(), 0, 0
        self._log = folder / "play.log"
        self._command = [*COMMAND, "play", "--data-dir", folder, "--broker", url]
        self._command += ["--set", f"web.play={self.port}"]

    async def start(self):
        with self._log.open("a") as log:
            self._process = subprocess.Popen(self._command, stdout=subprocess.PIPE, stderr=log)
        assert await asyncio.to_thread(self._process.stdout.readline), self._log.read_text()

    def close(self):
        """By SIGKILL."""
        process = psutil.Process(self._process.pid)
        self.cpu_seconds += sum(process.cpu_times()[:2])
        self.most_bytes = max(self.most_bytes, process.memory_info().rss)
        with self._process:
            self._process.kill()


class ResultTimes(Subscriber):
    def __init__(self, url):
        super().__init__(url, "+/+/+/events")
        self.heard_at = {}

    def _collect(self, _, __, message):
        if b'"round.result"' in message.payload:
            round_id = message.payload.partition(b'"round_id":"')[2].partition(b'"')[0]
            self.heard_at.setdefault(round_id.decode(), time.time())


class Studio(ExitStack):
    def __init__(self, folder, players, tables, betting_seconds, seed):
        super().__init__()
        self._folder, self._chance = folder, random.Random(seed)
        self._outages, self._bare_requests = [], []
        self._broker = self.enter_context(Mosquitto(folder))
        self._bare = self.enter_context(ResultTimes(self._broker.url))
        self._server = Server(folder, self._broker.url)
        names = [f"table-{number + 1}" for number in range(tables)]
        self._dealers = [
            Dealer(name, folder / name, self._broker.url, betting_seconds, random.Random(name))
            for name in names
        ]
        for dealer in self._dealers:
            self.callback(dealer.pc.kill)
            self.enter_context(dealer.pc.run)
        with writing(folder) as ledger:
            accounts, self._players = Accounts(ledger), []
            for number in range(players + 1):
                name, table = f"player{number}", names[number % tables]
                accounts.add(name, "none")
                accounts.transfer(name, "first", "deposit", DEPOSIT)
                cookie = f"{accounts.cookie}={accounts.start_session(name)}"
                chance = random.Random(f"{seed} {name}")
                self._players.append(Player(name, cookie, table, self._server.port, chance))
        self._onlooker = self._players.pop()

    async def run(self, kills, broker_kills, seconds_between):
        began, server = time.time(), self._server
        await server.start()
        gc.disable()  # its pauses in this process would be timed as the server's
        self.callback(gc.enable)
        with closing(server):
            crowd = [asyncio.create_task(player.play()) for player in self._players]
            crowd.append(asyncio.create_task(self._time_bare_requests()))
            dealing = asyncio.gather(*(dealer.work() for dealer in self._dealers))
            victims = ["play"] * kills + ["broker"] * broker_kills
            for victim in [*self._chance.sample(victims, len(victims)), None]:
                await asyncio.sleep(self._chance.uniform(0.5, 1.5) * seconds_between)
                await self._kill(victim)
            for each in self._dealers:
                each.is_leaving = True
            await dealing
            await self._until_settled()
            for task in crowd:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task
            for player in (*self._players, self._onlooker):
                player.hang_up()
        return self._report(time.time() - began)

    async def _kill(self, victim):
        killed_at = time.time()
        if victim == "play":
            self._server.close()
            await self._server.start()
            self._outages.append((victim, killed_at, time.time()))
        elif victim == "broker":
            self._broker.stop()
            await asyncio.sleep(BROKER_DOWN_SECONDS)
            await asyncio.to_thread(self._broker.start)
            self._outages.append((victim, killed_at, time.time() + RECONNECT_SECONDS))

    async def _time_bare_requests(self):
        while True:
            await asyncio.sleep(self._chance.expovariate(10))
            at = time.time()
            try:
                await self._onlooker.ask("GET", "/player")
                self._bare_requests.append((at, time.time()))
            except (OSError, EOFError):
                self._onlooker.hang_up()

    async def _until_settled(self):
        for player in self._players:
            player.is_leaving = True
        for _ in range(PATIENCE):
            await asyncio.sleep(1)
            with reading(self._folder) as ledger:
                positions = ledger.positions()
            for dealer in self._dealers:
                dealer.pc.look()
            if not any(player.is_waiting for player in self._players) and all(
                positions[table][1] >= sequence for table, sequence in self._last_endings().items()
            ):
                return

    def _last_endings(self):
        return {
            event["source"].removeprefix("/tables/"): int(event["sequence"])
            for dealer in self._dealers
            for event in dealer.pc.events
            if event["type"] in ("round.result", "round.cancelled", "round.voided")
        }

    def _is_up(self, at, until, victims):
        """Whether none of these was down at that moment, or was killed before `until`."""
        return not any(
            victim in victims and killed < until and at < back
            for victim, killed, back in self._outages
        )

    def _report(self, seconds):
        players, dealers = self._players, self._dealers
        first_card_at = {key: at for each in dealers for key, at in each.first_card_at.items()}
        last_card_at = {key: at for each in dealers for key, at in each.last_card_at.items()}
        events = [event for dealer in dealers for event in dealer.pc.events]
        with reading(self._folder) as ledger:
            entries = [*ledger.entries("1 ORDER BY number")]

        def times(spans, *victims):
            return [until - at for at, until in spans if self._is_up(at, until, victims)]

        bets = [(sent.at, sent.answered_at) for player in players for sent in player.sent]
        wins = [(p, last_card_at[key], at) for p in players for key, at in p.shown_at.items()]
        watched = [(a, b) for p, a, b in wins if not any(a < at <= b for at in p.connected_at)]
        heard = [(last_card_at[key], at) for key, at in self._bare.heard_at.items()]
        kills = [killed for victim, killed, _ in self._outages if victim == "play"]
        returns = [
            min(at for at in player.connected_at if at > killed) - killed
            for player in players
            for killed in kills
            if player.connected_at[-1] > killed
        ]
        return {
            **Counter(f"kills of {victim}" for victim, _, _ in self._outages),
            **Counter(e["type"] for e in events if e["type"].endswith(("cancelled", "voided"))),
            **judge_money(players, WELCOME + DEPOSIT, entries, events, first_card_at),
            "WRONG: `play --audit`": cli("play", "--audit", "--data-dir", self._folder).returncode,
            "WRONG: rounds with stakes left": len(audit(self._folder).unfinished),
            **spread("a bet is answered, while `play` is up", times(bets, "play")),
            **spread("a bare request to the same server", times(self._bare_requests, "play")),
            **spread("a win is shown, while all is up", times(watched, "play", "broker")),
            **spread("a bare subscriber has the result", times(heard, "broker")),
            **spread("every bet, outages included", times(bets)),
            **spread("every win, outages included", [until - at for _, at, until in wins]),
            **spread("from a kill of `play` to a page's return", returns),
            "`play`: % of a core": round(100 * self._server.cpu_seconds / seconds),
            "`play`: most memory, MiB": self._server.most_bytes >> 20,
            "seconds": round(seconds),
        }
