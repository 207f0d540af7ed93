"""`python -m benchmarks.soak.skewed FILE run ...`: the program, on a PC whose clock is off.

FILE holds the offset in seconds as one double, and may be rewritten while the program runs.
"""

import mmap
import runpy
import struct
import sys
import time
from pathlib import Path

OFFSET = struct.Struct("d")


class WallClock:
    """Sets the clock of a `Run` that has not started yet."""

    def __init__(self, run, file, seconds):
        self._file = file
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(OFFSET.pack(seconds))
        run.command[2:3] = [__name__, str(file)]

    def set(self, seconds):
        with self._file.open("r+b") as file:
            file.write(OFFSET.pack(seconds))


def main():
    with Path(sys.argv.pop(1)).open("rb") as file:
        offset = mmap.mmap(file.fileno(), OFFSET.size, access=mmap.ACCESS_READ)
    true_ns = time.time_ns
    time.time_ns = lambda: true_ns() + int(OFFSET.unpack(offset)[0] * 1e9)
    time.time = lambda: time.time_ns() / 1e9
    runpy.run_module("table_controller", run_name="__main__")


if __name__ == "__main__":
    main()
