"""What only the floor's history has: several streams of one table, holes, and untimed events."""

import json
from contextlib import closing

import pytest

from table_controller.contract.times import parse_time
from table_controller.floor.history import History
from table_controller.floor.report_events import floor_report
from table_controller.floor.studio import Studio
from table_controller.report.period import Period
from tests.support.screens import PLAYER_WINS, TIE, BareTable

NOON = parse_time("2026-03-01 12:00")


@pytest.fixture
def studio(tmp_path):
    with closing(History(tmp_path / "floor.sqlite3", days=90)) as history:
        yield Studio(history)


def table_on(studio, now=NOON, stream="one", change=lambda event: event):
    def publish(topic, payload, _):
        if topic.endswith("/events") and (event := change(json.loads(payload))):
            studio.take("table-1", "events", event)

    table = BareTable(now=now, stream=stream)
    table.publish_with(publish)
    return table


def report(studio, start=None, end=None):
    return floor_report(studio.history.path, ["table-1"], Period.of(start, end, "UTC"), 8)


def test_a_spare_pc_ends_the_former_ones_rounds(studio):
    former = table_on(studio, stream="f" * 16)
    former.play(PLAYER_WINS)
    paid = former.state.round_id
    former.play(["9S"])
    former.command("pause")
    spare = table_on(studio, former.now + 3_600_000, stream="a" * 16)
    spare.command(f"void {paid} wrong cards")
    spare.play(TIE)
    whole, first_hour = report(studio), report(studio, end="2026-03-01 13:00")
    assert whole.rounds == {"result": 1, "cancelled": 0, "voided": 1}
    assert (whole.tables[0].unfinished, whole.incidents[0].seconds) == (1, 3600)
    assert [void.note for void in first_hour.voids] == ["wrong cards"] and not whole.earlier_voids


def test_a_hole_is_pointed_out(studio):
    table = table_on(studio, change=lambda event: event["data"].get("round") != 2 and event)
    table.play(PLAYER_WINS, TIE, TIE)
    made = report(studio)
    assert made.rounds["result"] == 2 and "8 events between" in str(made.remarks[0])


def test_events_with_no_time_count_from_when_they_were_heard(studio):
    table_on(studio, change=lambda event: event | {"time": None}).play(TIE)
    assert report(studio, "yesterday").rounds["result"] == 1


def test_the_first_releases_rescans_and_card_changes_are_inferred(studio):
    def as_first_released(event):
        for field in ("limits", "set"):
            event["data"].pop(field, None)
        is_new = event["type"] in ("round.rescanned", "cards.changed")
        return event | {"type": "unknown"} if is_new else event

    table = table_on(studio, change=as_first_released)
    table.play(["9S", "2H"])
    table.wait(60)
    table.command("rescan")
    table.scan("9S", "2H")
    table.command("rescan")
    table.command("cancel")
    table.command("video-lost")
    table.wait(30)
    table.command("shoe new-cards")
    made = report(studio)
    assert made.tables[0].rescans == 2
    assert [(each.reasons, each.late_seconds) for each in made.card_changes] == [
        (["video_lost"], 30)
    ]
