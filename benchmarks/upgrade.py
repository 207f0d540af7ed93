"""Stops a release's table, floor and `play` in mid-hand, and goes on with this checkout's.

python -m benchmarks.upgrade 6b38bad
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.broker import Mosquitto, Subscriber, wait_until
from tests.support.controller import COMMAND, Run, cli
from tests.support.ports import free_port
from tests.support.screens import BANKER_WINS, PASSWORD, PLAYER_WINS, client_of

RULES = {"rounds.open": "dealer", "rounds.betting_seconds": 6, "rounds.result_seconds": 0}


class Studio:
    def __init__(self, stack, folder):
        self.folder, self.broker = folder, stack.enter_context(Mosquitto(folder))
        self.wire = stack.enter_context(Subscriber(self.broker.url))
        self.table = Run(folder, self.broker.url, RULES)
        stack.callback(self.table.__exit__)
        self.pages = {
            name: stack.enter_context(client_of(f"http://127.0.0.1:{free_port()}"))
            for name in ("floor", "play")
        }

    @contextmanager
    def running(self, checkout):
        """In the changelog's order."""
        os.environ.update(PYTHONPATH=str(checkout), PYTHONSAFEPATH="1")
        with self._serving("floor"):
            self.table.start()
            with self._serving("play"):
                yield
            self.table.stop()

    @contextmanager
    def _serving(self, name):
        def answers():
            with suppress(httpx.TransportError):
                return self.pages[name].get("/").is_success

        address = f"--set=web.{name}={self.pages[name].base_url.port}"
        options = ["--broker", self.broker.url, "--data-dir", self.folder / name, address]
        with subprocess.Popen([*COMMAND, name, *options], stdout=subprocess.DEVNULL) as server:
            try:
                wait_until(answers)
                yield
            finally:
                server.terminate()

    def bet_and_deal(self, number, side, cards):
        self.table.type("round")
        self.wire.wait_event("round.opened", count=number)
        bet = {"page": "one", "tables": ["table-1"], "table": "table-1", "stakes": {side: "100"}}
        bet |= {"round_id": self.wire.events("round.opened")[-1]["data"]["round_id"]}
        bet |= {"request": uuid.uuid4().hex}
        play = self.pages["play"]  # which takes ten requests a second
        wait_until(lambda: time.sleep(0.2) or play.post("/bet", json=bet).is_success, "a bet")
        self.wire.wait_event("round.bets_closed", count=number)
        self.table.scan(*cards)

    def paid(self):
        period = {"since": 0, "until": 2**52}
        tickets = self.pages["play"].post("/history", json=period).json()["tickets"]
        return [sum(map(float, each["paid"].values())) for each in reversed(tickets)]


def main(release):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["XDG_CONFIG_HOME"] = str(folder)
        subprocess.run(["git", "archive", "-o", folder / "old.zip", release], check=True)
        shutil.unpack_archive(folder / "old.zip", folder / "old")
        studio = Studio(stack, folder)
        table, wire = studio.table, studio.wire
        with studio.running(folder / "old"):
            studio.pages["play"].post("/players", json={"name": "ada", "password": PASSWORD})
            studio.bet_and_deal(1, "player", PLAYER_WINS)
            wire.wait_event("round.result")
            studio.bet_and_deal(2, "banker", BANKER_WINS[:2])
            wire.wait_event("card.dealt", count=6)
            assert "version" not in wire.latest("state"), "that was not the old release"
        with studio.running(Path(__file__).parent.parent):
            table.type("rescan")
            wire.wait_event("round.rescanned")
            table.scan(*BANKER_WINS)
            wire.wait_for("state", prompt="call")
            table.type("call 3/2 8/2p")
            wire.wait_event("round.result", count=2)
            studio.bet_and_deal(3, "player", ("8S", "3H", "KC", "4D"))
            wire.wait_for("state", prompt="call")
            table.type("call 8/2 7/2")
            wait_until(lambda: studio.paid() == [200, 195, 200], studio.paid)
            rounds = studio.pages["floor"].get("/tables/table-1/rounds").json()
            assert sorted((each["round"], each["winner"]) for each in rounds) == [
                (1, "player"),
                (2, "banker"),
                (3, "player"),
            ]
        sequences = sorted({int(event["sequence"]) for event in wire.events()})
        assert sequences == [*range(1, len(sequences) + 1)]
        checks = (
            table.cli("verify", "--heads", folder / "floor"),
            cli("play", "--audit", "--data-dir", folder / "play"),
        )
        for check in checks:
            print(check.stdout, check.stderr, sep="")
        sys.exit(any(check.returncode for check in checks))


if __name__ == "__main__":
    main(*sys.argv[1:])
