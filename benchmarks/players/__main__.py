"""Simulated players bet at real tables, while `play` and the broker are killed.

python -m benchmarks.players
"""

import argparse
import asyncio
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.players.studio import Studio

DEFAULTS = {
    "players": 1000,
    "tables": 20,
    "kills": 50,
    "broker-kills": 10,
    "seconds-between": 12,
    "betting-seconds": 12,
    "seed": 1,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in DEFAULTS.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--keep", type=Path, help="a new folder for the ledger and the journals")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    size = options.players, options.tables, options.betting_seconds, options.seed
    with (
        tempfile.TemporaryDirectory() as folder,
        Studio(options.keep or Path(folder), *size) as studio,
    ):
        report = asyncio.run(
            studio.run(options.kills, options.broker_kills, options.seconds_between)
        )
    for name, count in report.items():
        print(f"{count:>9,}  {name}")
    sys.exit(any(count for name, count in report.items() if name.startswith("WRONG")))


if __name__ == "__main__":
    main()
