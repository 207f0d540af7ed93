"""From a scan's last byte to a subscriber's `card.dealt`: `run` and a bare script, in turns.

Then the controller's share of a core while nothing happens.
"""

import argparse
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import paho.mqtt.client as paho
import psutil

from table_controller.game.cards import DECK
from tests.support.broker import Mosquitto
from tests.support.controller import AT_ONCE, PtyScanner, Run
from tests.support.ports import free_port

WARM_UP = 200
# Long enough for each side to finish printing and go back to sleep before the other is timed.
GAP_SECONDS = (0.02, 0.04)
MEDIAN_TARGET, P99_TARGET, IDLE_TARGET = 1.5, 2.0, 0.01
READ_A_PAGE = """
import sys, urllib.request
stream = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1])
print(stream.readline()[:5], flush=True)
while stream.readline(): pass
"""
# The camera only reports, so that no hand waits for it. It reads a new card every second.
FILM_A_FELT = """
import itertools, json, pathlib, sys, time
from simulators.actions import ShowCard
from tests.support.filmed_felt import Scene, SimulatedFelt, felt_settings
from table_controller.game.cards import DECK
felt = SimulatedFelt(Scene((1920, 1080)))
settings = felt_settings(felt, pathlib.Path(sys.argv[1])) | {"rounds.witness": "report"}
print(json.dumps(settings, default=str), flush=True)
places = itertools.cycle([(side, number) for number in (1, 2) for side in ("player", "banker")])
for card, place in zip(itertools.cycle(DECK), places):
    felt.perform(ShowCard(card, card, *place))
    time.sleep(1)
"""


class Stopwatch:
    """One subscriber for both sides, on the thread that writes the scans."""

    def __init__(self, port):
        self._heard = []
        self._client = client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        client.on_message = lambda _, __, message: self._heard.append(
            (time.perf_counter(), message.payload)
        )
        client.connect("127.0.0.1", port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.subscribe("studio/v1/+/events", qos=1)
        self.rest(0.5)

    def time(self, scanner, card):
        """The milliseconds until the card is heard, and its event's data."""
        self._heard.clear()
        scanner.write(card.encode())
        self.rest(0.001)
        began = time.perf_counter()
        scanner.write(b"\r")
        while not (dealt := [heard for heard in self._heard if b'"card.dealt"' in heard[1]]):
            self._client.loop(1)
            assert time.perf_counter() < began + 30, f"{card} was not dealt: {self._heard}"
        data = json.loads(dealt[0][1])["data"]
        assert data["card"] == card
        return (dealt[0][0] - began) * 1000, data

    def rest(self, seconds):
        until = time.perf_counter() + seconds
        while (left := until - time.perf_counter()) > 0:
            self._client.loop(left)


@contextmanager
def running(*arguments):
    """A Python process. Gives the first line that it prints."""
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE
    ) as process:
        try:
            line = process.stdout.readline()
            assert line
            yield line
        finally:
            process.kill()


def take_turns(stopwatch, table, bare, scans, both_deal):
    chance, cards = random.Random(1), []
    times = {table: [], bare: []}
    between_rounds = True
    for _ in range(WARM_UP + scans):
        if between_rounds and len(cards) < 20:
            cards = chance.sample([*DECK] * 8, 416)
            for scanner in (table, bare) if both_deal else (table,):
                scanner.scan("CMD-SHOE")
        card = cards.pop()
        for scanner in chance.sample([table, bare], 2):
            stopwatch.rest(chance.uniform(*GAP_SECONDS))
            milliseconds, data = stopwatch.time(scanner, card)
            times[scanner].append(milliseconds)
            if scanner is table:
                between_rounds = data["next"] is None
    return times[table][WARM_UP:], times[bare][WARM_UP:]


def idle_share(pid, seconds):
    process = psutil.Process(pid)
    time.sleep(2)
    before = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=3000)
    parser.add_argument("--pages", type=int, default=0, help="display pages to keep open")
    parser.add_argument("--idle-seconds", type=float, default=30)
    parser.add_argument("--felt", action="store_true", help="with a 1080p felt camera running")
    parser.add_argument("--hung-copy", action="store_true", help="with a copier that hangs")
    parser.add_argument(
        "--beside", type=Path, help="another checkout, to run in the bare one's place"
    )
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = stack.enter_context(Mosquitto(folder))
        settings = AT_ONCE | {"web.listen": f"127.0.0.1:{free_port()}"}
        own_keys = {"XDG_CONFIG_HOME": str(folder)}
        scanner, bare = (stack.enter_context(PtyScanner()) for _ in range(2))
        own = settings | {"devices.scanner.port": scanner.port}
        if options.hung_copy:
            own |= {"journal.copy_to": folder / "share"}
        if options.felt:
            own |= json.loads(stack.enter_context(running("-c", FILM_A_FELT, folder / "faces")))
        table = stack.enter_context(Run(folder, broker.url, own, env=own_keys))
        if options.hung_copy:
            # Frozen, it is what a call into a dead share makes it.
            for copier in psutil.Process(table.process.pid).children():
                copier.suspend()
                stack.callback(copier.kill)
        if options.beside:
            other = settings | {"table.id": "other", "web.listen": f"127.0.0.1:{free_port()}"}
            env = own_keys | {"PYTHONPATH": str(options.beside), "PYTHONSAFEPATH": "1"}
            stack.enter_context(Run(folder / "other", broker.url, other, port=bare.port, env=env))
        else:
            arguments = (bare.port, broker.port, folder / "bare.sqlite", "studio/v1/bare/events")
            stack.enter_context(running("-m", "benchmarks.bare_publisher", *arguments))
        for _ in range(options.pages):
            stack.enter_context(running("-c", READ_A_PAGE, f"{table.display_url.rstrip('/')}/live"))
        ours, floor = take_turns(
            Stopwatch(broker.port), scanner, bare, options.scans, bool(options.beside)
        )
        idle = idle_share(table.process.pid, options.idle_seconds)

    print(f"{options.scans} scans each, {options.pages} pages open")
    print(f"{'':16}{'run':>10}{'bare':>10}{'ratio':>8}{'target':>8}")
    met = idle < IDLE_TARGET
    for name, index, target in (("median", 49, MEDIAN_TARGET), ("99th percentile", 98, P99_TARGET)):
        own, base = (statistics.quantiles(times, n=100)[index] for times in (ours, floor))
        print(f"{name:16}{own:7.2f} ms{base:7.2f} ms{own / base:8.2f}{target:8.1f}")
        met &= own <= target * base
    print(f"idle: {idle:.2%} of a core (target: under {IDLE_TARGET:.0%})")
    sys.exit(not met)


if __name__ == "__main__":
    main()
