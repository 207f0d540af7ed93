"""How soon the gateway answers 1,000 players' bets at 20 real tables.

python -m benchmarks.players.at_the_gateway
"""

import argparse
import asyncio
import gc
import itertools
import json
import os
import random
import re
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.players.crowd import BETS
from benchmarks.players.dealer import Dealer
from benchmarks.players.verdict import spread
from table_controller.gateway.server import TOKEN_VARIABLE
from tests.support.broker import Mosquitto
from tests.support.controller import COMMAND
from tests.support.ports import free_port

BETTING_SECONDS = 12


class Crowd:
    """A studio's server with a pool of connections. Its players bet as those of `play` do."""

    def __init__(self, port, players_a_table):
        self.bets, self.bare, self.taken, self.settled = [], [], 0, 0
        self._port, self._players, self._idle = port, players_a_table, []
        self._chance, self._ids = random.Random(1), itertools.count()

    async def ask(self, method, path, body=""):
        link = (
            self._idle.pop()
            if self._idle
            else await asyncio.open_connection("127.0.0.1", self._port)
        )
        head = f"{method} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer token\r\n"
        link[1].write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        answer = await link[0].readuntil(b"\r\n\r\n")
        content = await link[0].readexactly(int(re.search(rb"content-length: (\d+)", answer)[1]))
        self._idle.append(link)
        return int(answer[9:12]), content

    async def follow(self):
        cursor, tasks = 0, set()
        while True:
            page = json.loads((await self.ask("GET", f"/v1/events?after={cursor}&wait=5"))[1])
            cursor = page["next"]
            for event in page["events"]:
                self.settled += event["type"] == "bet.settled"
                for player in range(self._players * (event["type"] == "round.opened")):
                    for _ in range(self._chance.randint(1, 3)):
                        tasks.add(task := asyncio.create_task(self._bet(player, event["data"])))
                        task.add_done_callback(tasks.discard)

    async def time_bare_requests(self):
        while True:
            await asyncio.sleep(self._chance.expovariate(10))
            began = time.monotonic()
            await self.ask("GET", "/v1/bets/none")
            self.bare.append(time.monotonic() - began)

    async def _bet(self, player, opened):
        await asyncio.sleep(self._chance.uniform(0, BETTING_SECONDS))
        (name,) = self._chance.choices(list(BETS), list(BETS.values()))
        bet = {"id": str(next(self._ids)), "player": str(player), "round_id": opened["round_id"]}
        began = time.monotonic()
        status, _ = await self.ask("POST", "/v1/bets", json.dumps(bet | {"stakes": {name: "5"}}))
        self.bets.append(time.monotonic() - began)
        self.taken += status == 201


async def play(dealers, crowd, seconds):
    jobs = crowd.follow(), crowd.time_bare_requests(), *(dealer.work() for dealer in dealers)
    done, _ = await asyncio.wait(map(asyncio.create_task, jobs), timeout=seconds)
    for task in done:
        task.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"players": 1000, "tables": 20, "seconds": 90}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options, port = parser.parse_args(), free_port()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url, dealers = stack.enter_context(Mosquitto(folder)).url, []
        for name in (f"table-{number}" for number in range(options.tables)):
            dealers.append(Dealer(name, folder / name, url, BETTING_SECONDS, random.Random(name)))
            stack.callback(dealers[-1].pc.kill)
            dealers[-1].pc.start()
        for dealer in dealers:
            dealer.pc.run.wait_output("is ready")
        command = [
            *COMMAND,
            "gateway",
            "--broker",
            url,
            "--data-dir",
            folder,
            f"--set=web.gateway={port}",
        ]
        gateway = subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | {TOKEN_VARIABLE: "token"}
        )
        stack.callback(gateway.kill)
        with closing(gateway.stdout):
            gateway.stdout.readline()
        gc.disable()  # its pauses in this process would be timed as the server's
        crowd = Crowd(port, options.players // options.tables)
        asyncio.run(play(dealers, crowd, options.seconds))
    report = spread("a bet is answered", crowd.bets) | spread("a bare request", crowd.bare)
    for name, count in {**report, "bets taken": crowd.taken, "settled": crowd.settled}.items():
        print(f"{count:>9,}  {name}")


if __name__ == "__main__":
    main()
