"""Start-up and look-up with months of play in the journal, beside a journal of one shoe."""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from table_controller.contract.times import format_time
from table_controller.journal.database import FILE_NAME
from tests.support.broker import Mosquitto
from tests.support.controller import Run
from tests.support.journal import Dealer
from tests.support.ports import free_port

ROUND_MS = 26_000  # the pace of `Dealer`, shuffles included
TARGET_SECONDS = 2
REPEATS = 5


def fill(folder, rounds):
    """Default settings, real timers and the real recorder; only the commits are fewer."""
    began = int(time.time() * 1000) - rounds * ROUND_MS - 86_400_000
    dealt = 0
    with Dealer(folder, now=began) as dealer:
        dealer.commit_each = False
        while dealt < rounds:
            dealer.deal_shoe()
            dealer.recorder.commit()
            dealer.journal.checkpoint()
            dealt += dealer.journal.last.round
        dealer.deliver_all()
    return dealt, began, dealer.now


def cold_seconds(table, action):
    """With the journal out of the system's cache, as after a power cut."""
    with (table.data_dir / FILE_NAME).open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def measure(folder, broker, rounds):
    settings = {"web.listen": f"127.0.0.1:{free_port()}"}
    table = Run(folder, broker.url, settings, env={"XDG_CONFIG_HOME": str(folder)})
    dealt, began, ended = fill(table.data_dir, rounds)
    size = (table.data_dir / FILE_NAME).stat().st_size

    def look_up(turn):
        moment = format_time(began + (ended - began) * (turn + 1) // (REPEATS + 1))
        (found,) = json.loads(table.cli("history", "--at", moment, "--format", "json").stdout)
        assert found["opened_at"] <= moment and found["outcome"] == "result"

    starts, look_ups = [], []
    with table:
        for turn in range(REPEATS):
            table.kill()
            starts.append(cold_seconds(table, table.start))
            look_ups.append(cold_seconds(table, lambda turn=turn: look_up(turn)))
        verify = cold_seconds(table, lambda: table.cli("verify").check_returncode())
    return {
        "rounds": dealt,
        "days": (ended - began) / 86_400_000,
        "bytes per round": size / dealt,
        "start-up, s": statistics.median(starts),
        "history --at, s": statistics.median(look_ups),
        "verify, s": verify,
    }


def measure_apart(rounds):
    """On a broker of its own, or the second table would take over from the first."""
    with tempfile.TemporaryDirectory() as folder, Mosquitto(folder) as broker:
        return measure(Path(folder, "table"), broker, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300_000)
    options = parser.parse_args()
    old, young = (measure_apart(rounds) for rounds in (options.rounds, 1))
    print(f"{'':18}{'old':>12}{'one shoe':>12}{'ratio':>10}")
    for name, value in old.items():
        print(f"{name:18}{value:12.2f}{young[name]:12.2f}{value / young[name]:10.2f}")
    sys.exit(max(old["start-up, s"], old["history --at, s"]) >= TARGET_SECONDS)


if __name__ == "__main__":
    main()
