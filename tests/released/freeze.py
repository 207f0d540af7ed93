"""Keeps what a release stores, for every later one to open: python -m tests.released.freeze NAME

Run it on the release itself, once. The files are never made again.
"""

import json
import lzma
import sys
import tempfile
from collections import Counter
from pathlib import Path

import msgspec

from table_controller.floor.history import History
from table_controller.floor.studio import Studio
from tests.support.random_play import play
from tests.support.screens import BANKER_WINS, PLAYER_WINS, BareTable

SEEDS, INPUTS = 1500, 150
STATES, EXAMPLES_OF_EACH_FIELD = 200, 3
LOGS = 150


def fields_in(value, path=""):
    """The path of each field in a saved state. Cards and codes, which are keys too, are none."""
    if isinstance(value, list):
        return {field for item in value for field in fields_in(item, path)}
    if not isinstance(value, dict) or path.endswith((".seen", ".recent", ".devices", ".bets")):
        return {path}
    return {path}.union(*(fields_in(inner, f"{path}.{key}") for key, inner in value.items()))


def states():
    """The rarest fields first, and then states from all over."""
    rare, others, examples = [], [], Counter()
    for seed in range(SEEDS):
        for number, (_, _, table) in enumerate(play(seed, INPUTS)):
            saved = json.loads(table.save())
            fields = fields_in(saved)
            is_rare = any(examples[field] < EXAMPLES_OF_EACH_FIELD for field in fields)
            if is_rare or number == seed % INPUTS:
                examples.update(fields if is_rare else ())
                seen = {"state": table.document(), "withheld_from": table.withheld_from}
                kept = {"saved": saved, "deadline": table.deadline, **msgspec.to_builtins(seen)}
                (rare if is_rare else others).append(kept)
    return rare + others[: max(0, STATES - len(rare))]


def logs(seeds=LOGS):
    for seed in range(seeds):
        lines, events = ['@origin {"table": "table-1", "stream": "replay"}'], []
        for line, told, _ in play(seed, INPUTS):
            lines.append(line)
            events += msgspec.to_builtins(told)
        yield {"lines": lines, "outcomes": outcomes(events)}


def outcomes(events):
    """What money and incidents come of these events."""
    fields = {
        "round.result": ("round_id", "player", "banker", "payouts"),
        "round.cancelled": ("round_id",),
        "round.voided": ("round_id",),
        "incident.opened": ("round_id", "kind"),
    }
    return [
        [event["type"], *(event["data"][name] for name in fields[event["type"]])]
        for event in events
        if event["type"] in fields
    ]


def floor_history():
    """Three rounds: one voided, one that stands, and one cancelled after an incident."""
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(History(path := Path(folder, "floor.sqlite3"), days=90))
        table = BareTable({"table.id": "one"}, 1_772_366_400_000)
        table.publish_with(
            lambda topic, payload, _: studio.take(*topic.split("/")[-2:], json.loads(payload))
        )
        table.play(PLAYER_WINS, BANKER_WINS, ["9S", "NR", "NR", "NR"])
        table.command("cancel")
        table.command("void 1")
        studio.history.close()
        return path.read_bytes()


if __name__ == "__main__":
    folder = Path(__file__).with_name(sys.argv[1])
    folder.mkdir()
    for name, data in {
        "states.json": json.dumps(states()).encode(),
        "logs.json": json.dumps([*logs()]).encode(),
        "floor.sqlite3": floor_history(),
    }.items():
        (folder / f"{name}.xz").write_bytes(lzma.compress(data))
