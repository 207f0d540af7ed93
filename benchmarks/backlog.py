"""Starts a real `run` on a journal of undelivered events, and watches its memory as they drain.

python -m benchmarks.backlog [--events 100000]
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import psutil

from table_controller.client.consumer import Consumer
from table_controller.mqtt.keys import KEY_VARIABLE
from tests.support.broker import PATIENCE, Mosquitto, Subscriber
from tests.support.controller import Run
from tests.support.journal import Dealer


def fill(folder, count):
    with Dealer(folder) as dealer:
        dealer.commit_each = False
        while len(dealer.events) < count:
            dealer.deal_shoe()
            dealer.events += dealer.recorder.commit()
        return dealer.events


def drain(folder, count):
    backlog = fill(folder / "data", count)
    memory, unlike = [], 0
    with (
        Mosquitto(folder) as broker,
        Subscriber(broker.url, "+/+/+/resent") as resent,
        Consumer(broker.url, from_start=True) as consumer,
        Run(folder, broker.url, env={KEY_VARIABLE: "a key for the benchmark"}) as run,
    ):
        controller, began = psutil.Process(run.process.pid), time.monotonic()
        events = consumer.events(PATIENCE)
        for number, line in enumerate(backlog):
            unlike += next(events) != json.loads(line)
            if number % 100 == 0:
                memory.append(controller.memory_info().rss / 1e6)
        seconds = time.monotonic() - began
    print(
        f"{len(backlog):>8,} events in {seconds:5.1f} s: {unlike} unlike the journal's, "
        f"{len(resent.messages)} resent; memory {memory[0]:.1f} MB at first, "
        f"{max(memory):.1f} MB at most"
    )
    return max(memory), unlike


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    count = parser.parse_args().events
    with tempfile.TemporaryDirectory() as folder:
        small, small_unlike = drain(Path(folder) / "small", count // 10)
        large, large_unlike = drain(Path(folder) / "large", count)
    print(f"ten times the backlog takes {large / small:.2f} times the memory")
    sys.exit(bool(small_unlike or large_unlike))


if __name__ == "__main__":
    main()
