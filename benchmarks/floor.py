"""Many tables at Turbo pace with heartbeats, one Mosquitto, one `floor` and its page.

Times each incident from the scan that raises it to the frame that shows it, beside a bare
subscriber that only hears it, and follows the memory of the monitor and of the page.
"""

import argparse
import heapq
import json
import os
import random
import resource
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
from msgspec import structs
from msgspec.json import encode

from table_controller.contract.documents import HEARTBEAT_SECONDS
from table_controller.contract.inputs import Scan, Tick
from table_controller.contract.times import format_time
from table_controller.floor.history import History
from table_controller.floor.reading import read_event
from table_controller.game.cards import DECK
from table_controller.runtime.updates import BEAT_SECONDS
from tests.support.broker import Mosquitto
from tests.support.controller import COMMAND
from tests.support.screens import BareTable, chromium, now_ms

TARGET_MS, GROWTH_TARGET = 1000, 1.1
CARD_MS, MANAGER_MS, LAST_ROUND = 900, 4000, 70
INCIDENT_SHARE = 0.015  # of cards: far more than a studio has, for the sake of the percentile
JOINING_MS, WARM_UP_SECONDS = 20_000, 25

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


class BareLink:
    """MQTT 3.1.1 at QoS 1, written out: paho would cost the tables as much as the monitor."""

    def __init__(self, port, client_id):
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._send(0x10, self._text("MQTT") + b"\x04\x02\x00\x00" + self._text(client_id))
        assert self._socket.recv(4) == b"\x20\x02\x00\x00", "the broker refused a table"
        self._sent = 0

    def publish(self, topic, payload, retain):
        self._sent += 1
        self._send(0x32 | retain, self._text(topic) + struct.pack("!H", self._sent) + payload)
        if self._sent == 256:
            self._sent = 0
            self._socket.recv(4096)  # the acknowledgements so far

    def _send(self, kind, body):
        head, left = [kind], len(body)
        while left > 127:
            head.append(left % 128 | 128)
            left //= 128
        self._socket.sendall(bytes([*head, left]) + body)

    @staticmethod
    def _text(text):
        return struct.pack("!H", len(text)) + text.encode()


class PlayingTable:
    """The real table's logic and documents, on a connection of its own, with no journal."""

    def __init__(self, number, history, idle):
        self._chance = random.Random(number)
        self.table = table = BareTable({"table.id": f"table-{number}"}, now_ms() - 3_600_000)
        # It is in mid-shoe, with roads to draw, and the monitor has heard it up to here.
        table.play_at_random(self._chance.randrange(5, 60), seed=number)
        history.add(table.id, read_event(json.loads(table.latest().events[-1]), 0))
        table.opening = []
        self._is_idle = idle
        self.incidents, self.heartbeats = [], 0

    def connect(self, port, first_act_at):
        self._link = BareLink(port, self.table.id)
        self._act_at = float("inf") if self._is_idle else first_act_at
        self._behind_ms = first_act_at - self.table.now  # it goes on where it stood
        self.table.publish_with(self._publish)

    def step(self):
        """Acts, or else sends its heartbeat. Says when to come back."""
        if now_ms() >= self._act_at:
            self._act_at = self._act()
        else:
            self.heartbeats += 1
            self._publish(f"{self.table.settings.mqtt.prefix}/{self.table.id}/state", b"", True)
        return min(self._act_at, now_ms() + BEAT_SECONDS * 1000)

    def _publish(self, topic, payload, retain):
        if topic.endswith("/state"):
            beat = {"time": format_time(now_ms()), "heartbeat_seconds": HEARTBEAT_SECONDS}
            payload = encode(structs.replace(self.table.state, **beat, run="a" * 16))
        self._link.publish(topic, payload, retain)

    def _act(self):
        table, state = self.table, self.table.state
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


def play(tables, port, seconds):
    """The tables start at different moments. Returns how far behind their schedule they fell."""
    start, lags, count = now_ms(), [], len(tables)
    due = [(start + JOINING_MS * number // count, number, True) for number in range(count)]
    while now_ms() < start + seconds * 1000:
        at, number, joins = due[0]
        if at > now_ms():
            time.sleep(0.002)
            continue
        lags.append(now_ms() - at)
        if joins:
            tables[number].connect(port, now_ms())
        heapq.heapreplace(due, (tables[number].step(), number, False))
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
    parser.add_argument("--tables", type=int, default=2000)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--idle", type=int, default=0, help="how many send only heartbeats")
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with closing(History(folder / "floor-studio-v1.sqlite3", 1)) as history:
            tables = [PlayingTable(n, history, n < options.idle) for n in range(options.tables)]
        broker = stack.enter_context(Mosquitto(folder))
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
        playing = pool.submit(play, tables, broker.port, WARM_UP_SECONDS + options.seconds)
        time.sleep(WARM_UP_SECONDS)
        children = psutil.Process().children(recursive=True)
        groups = {
            "monitor": [process],
            "Chromium": [child for child in children if "chrom" in child.name()],
            "broker": [psutil.Process(broker.process.pid)],
            "tables": [psutil.Process()],
        }
        since, memory = now_ms(), []
        devtools.send("Performance.enable")
        cpu = {name: cpu_seconds(group) for name, group in groups.items()}
        beats = -sum(table.heartbeats for table in tables)
        events = -sum(table.table.machine.sequence for table in tables)
        for quarter in range(1, 5):
            left = since / 1000 + options.seconds * quarter / 4 - time.time()
            if wait([playing], max(0, left)).done:
                playing.result()  # a failure ends the run now
            devtools.send("HeapProfiler.collectGarbage")
            heap = devtools.send("Runtime.getHeapUsage")["usedSize"]
            memory.append((process.memory_info().rss / 2**20, heap / 2**20))
        lag = playing.result()
        cpu = {name: (cpu_seconds(groups[name]) - cpu[name]) / options.seconds for name in cpu}
        metrics = {
            m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]
        }
        beats += sum(table.heartbeats for table in tables)
        events += sum(table.table.machine.sequence for table in tables)
        time.sleep(3)
        assert page.locator(".tile").count() == options.tables
        shown = delays(tables, page.evaluate("shown"), since)
        bare = delays(tables, [*map(str.split, (folder / "heard").read_text().splitlines())], since)

    print(f"{options.tables} tables, {events / options.seconds:.0f} events ", end="")
    print(f"and {beats / options.seconds:.0f} heartbeats a second, ", end="")
    print(f"{len(shown)} incidents in {options.seconds} s; the tables lagged {lag:.0f} ms (p99)")
    print(f"{'':16}{'on screen':>12}{'bare':>12}")
    for name, share in (("median", 0.5), ("99th percentile", 0.99), ("slowest", 1)):
        index = min(len(shown) - 1, int(share * len(shown)))
        print(f"{name:16}{shown[index]:9.0f} ms{bare[index]:9.0f} ms")
    for name, sizes in zip(("monitor", "page's heap"), zip(*memory, strict=True), strict=True):
        print(f"{name}, MiB after each quarter:", *(f"{size:.1f}" for size in sizes))
    print("share of a core:", ", ".join(f"{name} {share:.0%}" for name, share in cpu.items()))
    print(f"the page's one thread: {metrics['TaskDuration'] / options.seconds:.0%} busy")
    print(f"load average: {os.getloadavg()[0]:.1f}")
    grown = memory[-1][0] / memory[0][0]
    sys.exit(shown[int(0.99 * len(shown))] > TARGET_MS or grown > GROWTH_TARGET)


if __name__ == "__main__":
    main()
