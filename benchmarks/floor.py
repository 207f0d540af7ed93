"""Many tables at Turbo pace, one Mosquitto, one `floor` and its page in Chromium.

Times each incident from the scan that raises it to the frame that shows it, beside a bare
subscriber that only hears it, and follows the memory of the monitor and of the page.
"""

import argparse
import heapq
import json
import os
import random
import selectors
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path

import paho.mqtt.client as paho
import psutil

from table_controller.contract.inputs import Scan, Tick
from table_controller.game.cards import DECK
from table_controller.web.floor.history import History
from table_controller.web.floor.reading import read_event
from tests.support.broker import Mosquitto
from tests.support.controller import COMMAND
from tests.support.screens import BareTable, chromium, now_ms

TARGET_MS, GROWTH_TARGET = 1000, 1.1
CARD_MS, MANAGER_MS, LAST_ROUND = 900, 4000, 70
INCIDENT_SHARE = 0.015  # of cards: far more than a studio has, for the sake of the percentile
WARM_UP_SECONDS = 25

# The second callback runs once the frame with the incident in it has been drawn.
WATCH_THE_PAGE = """() => {
  window.shown = [];
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => [...change.addedNodes])) {
      if (node.dataset.mood !== "held") continue;
      requestAnimationFrame(() => setTimeout(() => shown.push([node.dataset.table, Date.now()])));
    }
  }).observe(document.querySelector("#attention"), { childList: true });
}"""
BARE_SUBSCRIBER = """
import sys, time, paho.mqtt.subscribe as subscribe
def heard(client, data, message):
    if b'"incident.opened"' in message.payload:
        print(message.topic.split("/")[2], time.time() * 1000, flush=True)
subscribe.callback(heard, "studio/v1/+/events", 1, hostname="127.0.0.1", port=int(sys.argv[1]))
"""


class PlayingTable:
    """The real table's logic and documents, on a connection of its own, with no journal."""

    def __init__(self, number, history):
        self._chance = random.Random(number)
        self.table = table = BareTable({"table.id": f"table-{number}"}, now_ms() - 3_600_000)
        # It is in mid-shoe, with roads to draw, and the monitor has heard it up to here.
        table.play_at_random(self._chance.randrange(5, 60), seed=number)
        history.add(table.id, read_event(json.loads(table.latest().events[-1]), 0))
        table.opening = []
        self._behind_ms = None
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        self.incidents = []

    def connect(self, port):
        self.client.connect("127.0.0.1", port, keepalive=0)
        self.table.publish_with(lambda topic, body, keep: self.client.publish(topic, body, 1, keep))

    def act(self):
        """Does what is due, and says when to come back."""
        table, state = self.table, self.table.state
        self._behind_ms = self._behind_ms or now_ms() - table.now  # it goes on where it stood
        table.now = now_ms() - self._behind_ms
        if state.incident:
            table.command("resume")
        elif state.phase == "confirming":
            table.command("confirm")
        elif state.phase == "dealing" and self._chance.random() < INCIDENT_SHARE:
            self.incidents.append(time.time() * 1000)
            for _ in range(3):
                table.tell(Scan("NR", "scanner"))
            return now_ms() + MANAGER_MS
        elif state.phase == "dealing":
            left = table.machine.cards_left()
            table.tell(Scan(self._chance.choices(DECK, [left[c] for c in DECK])[0], "scanner"))
        elif state.phase == "waiting":
            table.command("round")
        else:
            table.tell(Tick())
        if table.state.phase == "result" and table.state.round >= LAST_ROUND:
            table.command("shoe")  # at once, before the next round opens by itself
        busy = table.state.phase in ("dealing", "confirming", "waiting")
        return now_ms() + (CARD_MS if busy else table.machine.deadline - table.now)


def play(tables, seconds):
    """The tables start at different moments. Returns how far behind their schedule they fell."""
    acknowledgements = selectors.DefaultSelector()
    for table in tables:
        acknowledgements.register(table.client.socket(), selectors.EVENT_READ, table.client)
    start, lags = now_ms(), []
    due = [(start + 20_000 * number // len(tables), number) for number in range(len(tables))]
    while due[0][0] < start + seconds * 1000:
        for key, _ in acknowledgements.select(max(0, due[0][0] - now_ms()) / 1000):
            key.data.loop_read()
        at, number = due[0]
        if at <= now_ms():
            lags.append(now_ms() - at)
            heapq.heapreplace(due, (tables[number].act(), number))
    return statistics.quantiles(lags, n=100)[98]


def delays(tables, sightings, since):
    """To the first sighting after each incident. One that was never seen counts as endless."""
    found = []
    for table in tables:
        seen = [float(at) for name, at in sightings if name == table.table.id]
        for raised, until in zip(table.incidents, [*table.incidents[1:], 1e99], strict=False):
            if raised >= since:
                after = (at - raised for at in seen if raised - 1 <= at < until)
                found.append(min(after, default=float("inf")))
    return sorted(found)


def start(stack, command, **options):
    process = stack.enter_context(subprocess.Popen([*map(str, command)], text=True, **options))
    stack.callback(process.terminate)
    return process


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with closing(History(folder / "floor-studio-v1.sqlite3", 1)) as history:
            tables = [PlayingTable(number, history) for number in range(options.tables)]
        broker = stack.enter_context(Mosquitto(folder))
        for table in tables:
            table.connect(broker.port)
        heard = stack.enter_context((folder / "heard").open("w"))
        start(stack, [sys.executable, "-c", BARE_SUBSCRIBER, broker.port], stdout=heard)
        arguments = ["--broker", broker.url, "--data-dir", folder, "--set", "web.floor=0"]
        floor = start(stack, [*COMMAND, "floor", *arguments], stdout=subprocess.PIPE)
        url, process = floor.stdout.readline().split()[-1], psutil.Process(floor.pid)
        page = stack.enter_context(chromium()).new_page(viewport={"width": 1920, "height": 1080})
        page.goto(url)
        page.evaluate(WATCH_THE_PAGE)
        devtools = page.context.new_cdp_session(page)

        pool = stack.enter_context(ThreadPoolExecutor(1))
        playing = pool.submit(play, tables, WARM_UP_SECONDS + options.seconds)
        time.sleep(WARM_UP_SECONDS)
        children = psutil.Process().children(recursive=True)
        groups = [process], [child for child in children if "chrom" in child.name()]
        since, cpu, memory = now_ms(), [*map(cpu_seconds, groups)], []
        events = -sum(table.table.machine.sequence for table in tables)
        for quarter in range(1, 5):
            left = since / 1000 + options.seconds * quarter / 4 - time.time()
            if wait([playing], max(0, left)).done:
                playing.result()  # a failure ends the run now
            devtools.send("HeapProfiler.collectGarbage")
            heap = devtools.send("Runtime.getHeapUsage")["usedSize"]
            memory.append((process.memory_info().rss / 2**20, heap / 2**20))
        lag = playing.result()
        cpu = [(cpu_seconds(groups[n]) - cpu[n]) / options.seconds for n in range(2)]
        events += sum(table.table.machine.sequence for table in tables)
        time.sleep(3)
        assert page.locator(".tile").count() == options.tables
        shown = delays(tables, page.evaluate("shown"), since)
        bare = delays(tables, [*map(str.split, (folder / "heard").read_text().splitlines())], since)

    print(f"{options.tables} tables, {events / options.seconds:.0f} events a second, ", end="")
    print(f"{len(shown)} incidents in {options.seconds} s; the tables lagged {lag:.0f} ms (p99)")
    print(f"{'':16}{'on screen':>12}{'bare':>12}")
    for name, share in (("median", 0.5), ("99th percentile", 0.99), ("slowest", 1)):
        index = min(len(shown) - 1, int(share * len(shown)))
        print(f"{name:16}{shown[index]:9.0f} ms{bare[index]:9.0f} ms")
    for name, sizes in zip(("monitor", "page's heap"), zip(*memory, strict=True), strict=True):
        print(f"{name}, MiB after each quarter:", *(f"{size:.1f}" for size in sizes))
    print(f"share of a core: monitor {cpu[0]:.0%}, Chromium {cpu[1]:.0%}")
    print(f"load average: {os.getloadavg()[0]:.1f}")
    grown = memory[-1][0] / memory[0][0]
    sys.exit(shown[int(0.99 * len(shown))] > TARGET_MS or grown > GROWTH_TARGET)


if __name__ == "__main__":
    main()
