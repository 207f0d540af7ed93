import json
import sqlite3
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

from table_controller.contract.inputs import Link
from table_controller.contract.times import parse_time
from table_controller.errors import InputError
from table_controller.floor.history import History
from table_controller.floor.page_updates import FloorUpdates
from table_controller.floor.studio import Studio
from tests.support.screens import BANKER_WINS, PLAYER_WINS, TIE, WITNESSED, BareTable

NOON = parse_time("2026-03-01T12:00:00")


@pytest.fixture
def studio(tmp_path):
    studio = Studio(History(tmp_path / "floor.sqlite3", days=90))
    yield studio
    studio.history.close()


def table_on(studio, table_id="one", now=NOON, heard=None, values=()):
    def publish(topic, payload, _):
        studio.take(*topic.split("/")[-2:], json.loads(payload))
        if heard is not None:
            heard.append((topic.split("/")[-1], payload))

    table = BareTable({"table.id": table_id} | dict(values), now)
    table.publish_with(publish)
    return table


def latest_rounds(history):
    return history.rounds_before("one", NOON * 2)


def samples(studio):
    return {
        (sample.name.removeprefix("table_controller_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(studio.metrics.text().decode())
        for sample in family.samples
    }


def test_the_history_has_each_round_with_how_it_ended(studio):
    table = table_on(studio)
    table.play(PLAYER_WINS, BANKER_WINS, ["9S", "NR", "NR", "NR"])
    table.command("cancel")
    table.command("void 1")
    rounds = latest_rounds(studio.history)
    assert [(r["round"], r["outcome"], r.get("winner"), r["incident"]) for r in rounds] == [
        (3, "cancelled", None, "defective_barcode"),
        (2, "result", "banker", None),
        (1, "voided", "player", None),
    ]
    story = studio.history.round_events("one", rounds[2]["round_id"])
    types = [json.loads(bytes(event))["type"] for event in story]
    assert (types[0], types.count("card.dealt"), types[-1]) == ("round.opened", 4, "round.voided")


def test_a_search_gives_the_rounds_on_both_sides_of_a_time(studio):
    table = table_on(studio)
    table.play_at_random(30, seed=1)
    disputed = table.now
    table.command("shoe")
    table.play_at_random(30, seed=2)
    found = [(r["shoe"], r["round"]) for r in studio.history.rounds_around("one", disputed - 1)]
    assert found == [(2, n) for n in range(25, 0, -1)] + [(1, n) for n in range(30, 5, -1)]


def test_each_round_names_its_dealer(studio):
    table = table_on(studio)
    for name in ("Mia", "Noor"):
        table.command(f"dealer {name}")
        table.play(TIE)
    assert [found["dealer"] for found in latest_rounds(studio.history)] == ["Noor", "Mia"]


def test_the_history_forgets_what_it_heard_too_long_ago(studio):
    table_on(studio).play(TIE)
    studio.history.prune(time.time() + 89 * 86400)
    assert len(latest_rounds(studio.history)) == 1
    studio.history.prune(time.time() + 91 * 86400)
    assert latest_rounds(studio.history) == studio.history.feed("one", "one", 0, 99) == []


def test_a_history_that_cannot_be_written_says_so_and_is_refetched_after_a_restart(studio):
    table = table_on(studio)
    table.play(TIE)
    before_the_gap = studio.history.position("one")
    studio.history._db.execute("PRAGMA query_only = true")
    table.play(PLAYER_WINS)
    studio.history._db.execute("PRAGMA query_only = false")
    table.play(BANKER_WINS)
    assert "has a gap" in str(studio.board.history_trouble)
    assert json.loads(studio.board.get("one").state)["winner"] == "banker"
    reopened = History(studio.history.path, days=90)
    assert reopened.positions() == {"one": before_the_gap}
    reopened.close()


def test_a_damaged_or_newer_history_is_refused_with_a_remedy(tmp_path):
    (tmp_path / "damaged").write_text("not a database, " * 100)
    newer = sqlite3.connect(tmp_path / "newer")
    newer.execute("PRAGMA user_version = 99")
    newer.close()
    for name, remedy in (("damaged", "move the file away"), ("newer", "Upgrade")):
        with pytest.raises(InputError, match=remedy):
            History(tmp_path / name, days=1)


def test_metrics_count_rounds_incidents_failed_reads_and_time(studio):
    table_on(studio).play(PLAYER_WINS, PLAYER_WINS, ["NR", "junk", "NR"])
    found = samples(studio)
    assert found["rounds_total", "player", "one"] == 2
    assert found["incidents_total", "defective_barcode", "one"] == 1
    assert found["failed_reads_total", "scanner", "one"] == 3
    assert found["round_seconds_sum", "one"] == pytest.approx(2 * (12 + 4 * 0.9))
    assert found["table_up", "one"] == 1


def test_each_series_starts_at_zero(studio):
    table_on(studio, values=WITNESSED).tell(Link("shoe", True))
    found = samples(studio)
    for series in (
        ("rounds_total", "tie", "one"),
        ("rounds_total", "cancelled", "one"),
        ("voided_rounds_total", "one"),
        ("incidents_total", "takeover", "one"),
        ("failed_reads_total", "scanner", "one"),
        ("witness_verdicts_total", "shoe", "one", "disagrees"),
        ("round_seconds_count", "one"),
        ("bad_messages_total", "one"),
    ):
        assert found[series] == 0


def test_metrics_count_each_witnesss_verdicts(studio):
    table = table_on(studio, values=WITNESSED | {"rounds.witness": "report"})
    for seen in (PLAYER_WINS, PLAYER_WINS, TIE, ()):
        table.close_bets()
        table.witness(*seen)
        table.scan(*PLAYER_WINS)
    table.wait(2)
    found = samples(studio)
    verdicts = ("agrees", "disagrees", "unsure")
    assert [found["witness_verdicts_total", "shoe", "one", each] for each in verdicts] == [2, 1, 1]


def test_after_a_broker_restart_no_table_is_taken_for_online(studio):
    table_on(studio)
    studio.take("", "broker", {"connected": False, "reason": "gone"})
    studio.take("", "broker", {"connected": True, "reason": "back"})
    assert studio.board.get("one").status == "unknown"


def test_a_retained_state_is_as_old_as_its_time_says(studio):
    table_on(studio, now=int(time.time() * 1000) - 3_600_000)
    view = dict(FloorUpdates(studio, {}, 1).since_last())["table"]
    assert view["age_ms"] == pytest.approx(3_600_000, abs=60_000)


def test_a_page_hears_only_of_the_tables_that_changed(studio):
    _, second = table_on(studio, "one"), table_on(studio, "two")
    news = FloorUpdates(studio, {}, 1)
    assert [kind for kind, _ in news.since_last()] == ["troubles", "table", "table"]
    second.command("round")
    second.wait(8)
    ((_, view),) = news.since_last()
    assert (view["id"], "big_road" in view) == ("two", False)


def test_a_malformed_state_marks_its_table_until_a_good_one_comes(studio):
    table = table_on(studio)
    studio.take("one", "state", json.loads(table.latest().state) | {"phase": 7})
    assert studio.board.get("one").unreadable
    assert "$.phase" in str(studio.board.get("one").problem)
    table.command("round")
    assert not studio.board.get("one").unreadable


def test_whatever_one_table_sends_disturbs_no_other(studio):
    heard = []
    table_on(studio, heard=heard).play(BANKER_WINS, ["9S", "NR", "NR", "NR"])
    before = studio.board.get("one"), latest_rounds(studio.history)
    junk = st.sampled_from([None, -1, 10**30, 1e308, "", "x" * 20_000, [], {}, [[]], True])

    @given(st.sampled_from(heard), st.data())
    def send_spoiled(message, data):
        topic, body = message[0], json.loads(message[1])
        holder = body["data"] if topic == "events" else body
        key = data.draw(st.sampled_from(sorted(holder)))
        if key != "sequence":  # the consumer checks that
            holder[key] = data.draw(junk)
        studio.take("broken", topic, body)

    send_spoiled()
    assert (studio.board.get("one"), latest_rounds(studio.history)) == before
    assert studio.board.history_trouble is None
    assert samples(studio)["bad_messages_total", "broken"] > 0


def test_kinds_reasons_and_event_types_of_a_later_release_are_taken(studio):
    heard = []
    table = table_on(studio, heard=heard)
    table.play(["9S", "NR", "NR", "NR"])
    table.command("cancel")
    table.command("pause")
    for topic, payload in heard:
        later = payload.replace(b'"manual"', b'"flood"').replace(b'"defective_barcode"', b'"fire"')
        later = later.replace(b'"no_read"', b'"smoke"').replace(b"round.paused", b"round.sang")
        studio.take("two", topic, json.loads(later))
    tile = studio.board.get("two")
    assert (tile.problem, tile.unreadable) == (None, False)
    assert json.loads(tile.state)["incident"]["kind"] == "flood"
    assert json.loads(tile.state)["card_change_due"] == "fire"
    assert studio.history.position("two") == studio.history.position("one")
    assert studio.history.rounds_before("two", NOON * 2)[0]["incident"] == "fire"
    assert samples(studio)["incidents_total", "flood", "two"] == 1
