"""For `make test-lowest`: runs the demo with each driver, on the versions that are installed."""

import re
import subprocess
import sys

from table_controller.settings.drivers import DRIVERS

ROUNDS = 3
SECONDS = 300
RESULT = re.compile(r"Round +\d+  Player .* = \d  Banker .* = \d")
DEMO = f"demo --rounds {ROUNDS} --seed 1 --set web.listen=0 --set web.floor=0"


def deals(driver: str) -> bool:
    command = [sys.executable, "-m", "table_controller", *DEMO.split(), "--driver", driver]
    command += [] if DRIVERS[driver].watches_felt else ["--speed", "50"]
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=SECONDS)
    except subprocess.TimeoutExpired as late:
        said = (late.stdout or b"").decode(errors="replace")
        done = subprocess.CompletedProcess(command, 1, said, f"It took over {SECONDS} seconds.")
    output = done.stdout + done.stderr
    clean = not done.returncode and "!!" not in output and "Traceback" not in output
    dealt = clean and len(RESULT.findall(output)) == ROUNDS
    print(f"{driver}: {ROUNDS} rounds" if dealt else f"{driver}: FAILED\n{output}", flush=True)
    return dealt


if __name__ == "__main__":
    failed = [driver for driver in DRIVERS if not deals(driver)]
    sys.exit(f"The demo failed with: {', '.join(failed)}" if failed else 0)
