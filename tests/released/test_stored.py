"""What a release stored opens whole, and what it logged plays as it did."""

import json
import lzma
from pathlib import Path

import msgspec
import pytest

from table_controller import replay
from table_controller.api import as_json
from table_controller.floor.history import History
from table_controller.table.machine import Table
from tests.released.freeze import fields_in, outcomes
from tests.support.dealing import setup

FIRST_RELEASE = Path(__file__).with_name("1f04eb1")


def stored(name):
    return lzma.decompress((FIRST_RELEASE / f"{name}.xz").read_bytes())


@pytest.fixture(scope="module")
def states():
    return json.loads(stored("states.json"))


def holds(now, then):
    """Whether `now` has all that `then` had. A later release may add fields, also to a row."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) >= len(then) and all(map(holds, now, then))
    return now == then


def test_the_kept_states_hold_every_field_and_the_hard_cases(states):
    fields = fields_in([kept["saved"] for kept in states])
    assert len(states) >= 200
    assert len({field for field in fields if field.count(".") == 1}) == 32
    assert {".round.sealed", ".shoe.kept", ".round.witness.verdict", ".round.overdrawn"} <= fields


def test_a_saved_state_loses_nothing_and_shows_what_it_showed(states):
    for kept in states:
        saved = kept["saved"]
        table = Table("table-1", "replay", setup(), msgspec.json.encode(saved))
        again = json.loads(table.save())
        for shoe in (saved["shoe"], again["shoe"]):
            shoe.get("seen_codes", []).sort()
        # The one bit of doubt has become a list of names.
        for key in ("round", "previous"):
            assert saved.get(key, {}).pop("held_up", False) == ("doubts" in again.get(key, {}))
        assert saved.pop("doubt_next_round", False) == ("doubts_ahead" in again)
        assert holds(again, saved)
        if incident := kept["state"]["incident"]:
            del incident["commands"]  # they follow from today's rules
        del kept["state"]["commands"]
        assert holds(as_json(table.document()), kept["state"])
        assert (table.deadline, table.withheld_from) == (kept["deadline"], kept["withheld_from"])


def test_a_log_replays_to_the_same_results_and_incidents():
    for log in json.loads(stored("logs.json")):
        assert outcomes(replay(log["lines"]).events) == log["outcomes"]


def test_a_floor_history_opens_with_its_rounds_and_events(tmp_path):
    (path := tmp_path / "floor.sqlite3").write_bytes(stored("floor.sqlite3"))
    history = History(path, days=90)
    rounds = history.rounds_before("one", 10**15)
    assert [(r["round"], r["outcome"], r.get("winner"), r["incident"]) for r in rounds] == [
        (3, "cancelled", None, "defective_barcode"),
        (2, "result", "banker", None),
        (1, "voided", "player", None),
    ]
    events = [json.loads(bytes(raw)) for raw in history.round_events("one", rounds[2]["round_id"])]
    assert [event["type"] for event in events[-2:]] == ["round.result", "round.voided"]
    assert history.position("one") == (events[-1]["stream"], int(events[-1]["sequence"]))
    history.close()
