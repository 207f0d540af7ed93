"""Runs an earlier commit and this checkout side by side on the same seeded random inputs.

After each input it compares the events, `state`, the refusal, the deadline, what is secret and
the saved state. It proves that a change to the table changes no behaviour.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
INPUTS_PER_SEED = 150
TRACE = f"""
import sys, msgspec
from random_play import play
for seed in range(int(sys.argv[1])):
    for line, events, table in play(seed, {INPUTS_PER_SEED}):
        seen = events, table.document(), table.refusal, table.deadline, table.withheld_from
        print(seed, line, msgspec.json.encode(seen).decode(), table.save().decode())
"""


def trace(code, seeds):
    path = os.pathsep.join([str(code), str(ROOT / "tests/support")])
    return subprocess.Popen(
        [sys.executable, "-c", TRACE, str(seeds)],
        cwd=code,
        env=os.environ | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"},
        stdout=subprocess.PIPE,
        text=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--inputs", type=int, default=300_000)
    options = parser.parse_args()
    seeds, count = -(-options.inputs // INPUTS_PER_SEED), 0
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", options.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with trace(folder, seeds) as earlier, trace(ROOT, seeds) as ours:
            for theirs, own in zip(earlier.stdout, ours.stdout, strict=True):
                if theirs != own:
                    earlier.kill()
                    ours.kill()
                    sys.exit(f"They part after {count:,} inputs.\n\n{theirs}\n{own}")
                count += 1
    if earlier.returncode or ours.returncode:
        sys.exit("The play broke off.")
    print(f"{count:,} inputs, and no difference.")


if __name__ == "__main__":
    main()
