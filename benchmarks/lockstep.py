"""Runs an earlier commit and this checkout side by side on the same seeded random inputs.

After each input it compares the events, `state`, the refusal, the deadline, what is secret and
the saved state. It proves that a change to the table changes no behaviour. Fields that only this
checkout has are listed, and are no difference.
"""

import argparse
import json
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
        seen = dict(seed=seed, line=line, events=events, state=table.document())
        seen.update(refusal=str(table.refusal), deadline=table.deadline)
        seen.update(withheld_from=table.withheld_from, saved=msgspec.Raw(table.save()))
        print(msgspec.json.encode(seen).decode())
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


def is_same(theirs, own, new_fields, path=""):
    if isinstance(theirs, dict) and isinstance(own, dict):
        new_fields.update(f"{path}.{key}"[1:] for key in own.keys() - theirs.keys())
        return all(
            key in own and is_same(value, own[key], new_fields, f"{path}.{key}")
            for key, value in theirs.items()
        )
    if isinstance(theirs, list) and isinstance(own, list) and len(theirs) == len(own):
        return all(is_same(*pair, new_fields, path) for pair in zip(theirs, own, strict=True))
    return theirs == own


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--inputs", type=int, default=300_000)
    options = parser.parse_args()
    seeds, count = -(-options.inputs // INPUTS_PER_SEED), 0
    new_fields = set()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", options.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with trace(folder, seeds) as earlier, trace(ROOT, seeds) as ours:
            for theirs, own in zip(earlier.stdout, ours.stdout, strict=True):
                if not is_same(json.loads(theirs), json.loads(own), new_fields):
                    earlier.kill()
                    ours.kill()
                    sys.exit(f"They part after {count:,} inputs.\n\n{theirs}\n{own}")
                count += 1
    if earlier.returncode or ours.returncode:
        sys.exit("The play broke off.")
    print(f"{count:,} inputs, and no difference. New fields: {', '.join(sorted(new_fields))}")


if __name__ == "__main__":
    main()
