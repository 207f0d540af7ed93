import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.client.following import MAX_ASKED, TOPICS, Follower
from table_controller.client.ordering import MAX_HELD
from tests.support.stub_table import event_of


class Bench:
    """A follower on a clock of our own."""

    now = 0.0

    def __init__(self, positions=None, from_start=False):
        self.messages = []
        self.follower = Follower(positions or {}, from_start, lambda m, _: self.messages.append(m))

    def take(self, topic, body, table="table-1", **options):
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.follower.take(table, topic, payload, self.now, self.now, **options)

    def events(self, *sequences, stream="one", topic="events", **options):
        for sequence in sequences:
            self.take(topic, event_of(sequence, stream), **options)

    def state(self, sequence, stream="one", table="table-1"):
        self.take("state", {"stream": stream, "sequence": f"{sequence:012}"}, table)

    def asks(self, after=0.0):
        self.now += after
        self.asked = self.follower.requests(self.now)
        return [command.command for command in self.asked]

    def problems_after(self, seconds):
        self.now += seconds
        self.follower.flush_problems(self.now)
        return self.problems

    @property
    def ids(self):
        return [m.body["id"] for m in self.messages if m.topic == "events"]

    @property
    def problems(self):
        return [m.body["reason"] for m in self.messages if m.topic == "problem"]


def test_duplicates_are_dropped():
    bench = Bench()
    bench.events(7, 8, 7, 8, 9)
    assert (bench.ids, bench.asks(9), bench.problems) == (["one-7", "one-8", "one-9"], [], [])


def test_a_gap_is_asked_for_at_once_and_later_events_wait_behind_it():
    bench = Bench()
    bench.events(1, 4, 5)
    assert (bench.ids, bench.asks()) == (["one-1"], ["resend 2 3"])
    assert bench.asked[0].stream == "one"
    bench.events(2, 3, topic="resent")
    assert bench.ids == [f"one-{n}" for n in range(1, 6)]
    assert bench.asks(9) == []


def test_a_missing_last_event_is_noticed_from_the_state_after_a_moment():
    bench = Bench()
    bench.events(1)
    bench.state(2)
    assert (bench.asks(), bench.asks(0.5)) == ([], ["resend 2 2"])


def test_joining_starts_at_the_retained_state_unless_told_otherwise():
    benches = Bench(), Bench({"table-1": ("one", 37)}), Bench(from_start=True)
    for bench in benches:
        bench.state(40)
    assert [bench.asks(1) for bench in benches] == [[], ["resend 38 40"], ["resend 1 40"]]


def test_what_another_consumer_asked_for_is_no_place_to_start():
    bench = Bench()
    bench.events(3, 4, topic="resent")
    bench.events(90)
    assert (bench.ids, bench.asks(1)) == (["one-90"], [])


def test_a_new_stream_is_followed_from_its_first_event_and_the_old_one_stays_done():
    bench = Bench()
    bench.events(8, 9)
    bench.events(2, stream="two")
    bench.events(9)
    bench.state(9)
    assert bench.asks() == ["resend 1 1"]
    bench.events(1, stream="two", topic="resent")
    assert (bench.ids, len(bench.problems)) == (["one-8", "one-9", "two-1", "two-2"], 1)


@pytest.mark.parametrize("stream", ["two", "replay"])
def test_leaving_a_stream_is_reported_with_its_last_event_even_with_no_known_gap(stream):
    benches = Bench({"table-1": ("one", 100)}), Bench({"table-1": ("one", 100)})
    benches[0].state(1, stream)
    benches[1].events(1, stream=stream)
    for bench in benches:
        [problem] = bench.problems
        assert problem.startswith("stream one was followed up to event 100")


def test_a_table_that_stays_below_the_saved_position_is_reported_once():
    bench = Bench({"table-1": ("one", 100)})
    bench.state(50)
    assert bench.problems_after(2) == []
    bench.events(51)
    bench.state(51)
    [problem] = bench.problems_after(2)
    assert "at event 51, but stream one was followed up to 100" in problem
    bench.state(52)
    assert (bench.ids, bench.problems_after(60)) == ([], [problem])


@pytest.mark.parametrize("catch_up", [lambda b: b.state(100), lambda b: b.events(101)])
def test_the_old_state_of_a_table_that_was_away_is_no_problem(catch_up):
    bench = Bench({"table-1": ("one", 100)})
    bench.state(98)
    bench.take("status", {"status": "lost"})
    assert bench.problems_after(60) == []
    bench.take("status", {"status": "online"})
    assert bench.problems_after(1) == []
    catch_up(bench)
    assert bench.problems_after(60) == []


@pytest.mark.parametrize("from_start", [False, True])
def test_joining_a_table_only_after_a_reconnect_names_what_is_left_out(from_start):
    bench = Bench(from_start=from_start)
    bench.follower.reconnected(0)
    bench.state(7, table="known")
    bench.follower.reconnected(0)
    bench.state(9, table="known")
    bench.state(0, table="unused")
    bench.state(40)
    told = [problem.partition(":")[0] for problem in bench.problems]
    assert told == ([] if from_start else ["events 1 to 40 of stream one are left out"])


def test_a_gap_that_a_new_stream_makes_final_is_reported():
    bench = Bench()
    bench.events(1, 4)
    bench.events(1, stream="two")
    assert bench.ids == ["one-1", "one-4", "two-1"]
    assert bench.problems[0].startswith("events 2 to 3 of stream one are missing")


def test_a_trial_run_does_not_give_up_on_a_gap():
    bench = Bench()
    bench.events(1, 4)
    bench.take("events", event_of(1, "trial", type="device.connected", data={"device": "a"}))
    bench.events(2, 3, 5)
    assert (bench.ids, bench.problems) == ([f"one-{number}" for number in range(1, 6)], [])


def test_a_spare_that_has_played_is_followed_past_a_gap_though_its_events_were_missed():
    bench = Bench()
    bench.events(1, 4)
    for second, has_played, asks in ((0, False, "2 3"), (1, False, "2 3"), (2, True, "1 2")):
        state = {"stream": "spare", "sequence": f"{2:012}", "has_played": has_played}
        bench.take("state", state | {"time": f"1970-01-01T00:00:0{second}Z"})
        assert bench.asks(after=5) == [f"resend {asks}"]
    assert bench.ids == ["one-1", "one-4"]
    assert "events 2 to 3" in bench.problems[0]


def test_a_stale_state_does_not_give_up_on_a_gap():
    bench = Bench()
    bench.events(1, 4)
    bench.state(50, stream="older")
    assert (bench.ids, bench.asks()) == (["one-1"], ["resend 2 3"])


def test_archived_events_are_reported_and_skipped():
    bench = Bench(from_start=True)
    bench.events(12)
    bench.asks()
    refusal = {"accepted": False, "reason": "archived", "oldest": 11}
    bench.take("replies", {"id": "another consumer's", **refusal})
    assert bench.problems == []
    bench.take("replies", {"id": bench.asked[0].id, **refusal})
    assert "events 1 to 10" in bench.problems[0]
    assert bench.asks() == ["resend 11 11"]


def test_a_journal_put_back_from_a_copy_is_not_taken_for_duplicates_in_silence():
    bench = Bench()
    for sequence, minute in ((5, 1), (6, 2), (5, 1), (4, 9)):
        bench.take("events", event_of(sequence, time=f"2026-03-01T12:0{minute}:00.000Z"))
    assert bench.ids == ["one-5", "one-6"]
    assert [problem[:15] for problem in bench.problems] == ["event 4 is new,"]


def test_a_second_replay_is_not_taken_for_duplicates():
    bench = Bench()
    bench.events(1, 2, 1, 2, stream="replay")
    assert len(bench.ids) == 4


def test_asking_is_repeated_and_a_long_silence_is_reported_but_an_absent_table_is_left_alone():
    bench = Bench()
    bench.events(1, 3)
    assert [bench.asks(wait) for wait in (0, 0.5, 0.6)] == [["resend 2 2"], [], ["resend 2 2"]]
    assert all(bench.asks(10) for _ in range(3))
    assert "does not answer" in bench.problems[0]
    bench.take("status", {"status": "lost"})
    assert bench.asks(60) == bench.asks(60) == []
    assert bench.problems[1:] == ["event 2 waits for the table's return"]
    bench.take("status", {"status": "online"})
    assert bench.asks() == ["resend 2 2"]


def test_five_hundred_tables_take_turns_at_catching_up():
    bench = Bench(from_start=True)
    for number in range(500):
        bench.state(1000, table=f"t{number}")
    asked = set()
    for _ in range(125):
        assert len(bench.asks(2)) * 200 == MAX_ASKED
        asked |= {command.table for command in bench.asked}
        assert bench.asks() == []
    assert len(asked) == 500


def test_events_that_found_no_room_are_fetched_later():
    bench = Bench()
    bench.events(1)
    bench.events(2, 3, full=True)
    assert (bench.ids, bench.asks(1)) == (["one-1"], ["resend 2 3"])


@pytest.mark.parametrize(
    "payload",
    [
        b"{",
        b"[]",
        b"null",
        b'"\xff"',
        b"[" * 100_000,
        b" " * 300_000 + json.dumps(event_of(2)).encode(),
        json.dumps(event_of(2) | {"sequence": 2}).encode(),
        json.dumps(event_of(2) | {"sequence": "-00000000002"}).encode(),
        json.dumps(event_of(2) | {"data": None}).encode(),
        json.dumps(event_of(2) | {"time": 5}).encode(),
        json.dumps(event_of(2, table="table-2")).encode(),
    ],
    ids=range(11),
)
def test_a_malformed_message_is_reported_and_disturbs_nothing(payload):
    bench = Bench()
    bench.events(1)
    bench.take("events", payload)
    bench.events(2)
    assert (bench.ids, len(bench.problems)) == (["one-1", "one-2"], 1)


@given(st.sampled_from(TOPICS), st.binary(max_size=40))
def test_arbitrary_bytes_on_any_topic_give_no_event(topic, payload):
    bench = Bench()
    bench.take(topic, payload)
    assert bench.ids == []


@pytest.mark.parametrize("seed", range(12))
def test_any_loss_doubling_and_disorder_ends_with_every_event_once_and_in_order(seed):
    chance, total = random.Random(seed), 3 * MAX_HELD
    loss = chance.choice([0.001, 0.05, 0.4])

    def unreliably(sequences):
        kept = [
            n for n in sequences for _ in range(chance.choice([1, 1, 2])) if chance.random() > loss
        ]
        return sorted(kept, key=lambda n: n + chance.uniform(0, 5))

    bench = Bench(from_start=True)
    bench.events(*unreliably(range(1, total + 1)))
    bench.state(total)
    while asks := bench.asks(10):
        first, last = map(int, asks[0].split()[1:])
        bench.events(*unreliably(range(first, last + 1)), topic="resent")
    assert bench.ids == [f"one-{n}" for n in range(1, total + 1)]
