import json

import pytest

from table_controller import BettingWindow, Consumer, StakeError
from table_controller.client import betting
from table_controller.contract.times import format_time
from tests.support.dealing import NOON, Dealing
from tests.support.stub_table import event_of

STEPPED = {"time": 40_000, "closes_at": 52_000}


class Listening:
    """A consumer with no thread, on clocks that only we move. The table's is `skew` ahead."""

    def __init__(self, monkeypatch, skew=0, positions=None, bets=True):
        self.now, self.skew = 0.0, skew
        self.states_lag, self.answers, self.asked = 0, True, 0
        monkeypatch.setattr(betting, "time", self)
        self.consumer = Consumer("mqtt://127.0.0.1", positions=positions)
        self.consumer._connected = True
        self.follower, self.window = self.consumer._follower, BettingWindow(self.consumer, "t")
        self.follower.reconnected(self.now)
        if not bets:
            self.follower.betting_at.clear()
        self.table = Dealing({"rounds.open": "dealer"})
        self.take("status", {"status": "online"})
        self.beat().beat().beat()

    def monotonic(self):
        return self.now

    def time(self):
        return NOON / 1000 + self.now - self.skew

    def take(self, topic, body):
        self.follower.take("t", topic, json.dumps(body).encode(), self.now, self.time())

    def beat(self, after=1, delayed=0, **fields):
        self.now += after
        state = self.table.wait(after).state
        self.now += delayed
        beat = {"time": format_time(self.table.now), "heartbeat_seconds": 2, "run": "first"}
        self.take("state", state | beat | fields)
        for question in self.follower.questions(self.now) if self.answers else ():
            self.asked += 1
            time = format_time(NOON + round(1000 * (self.now + self.states_lag)))
            self.take("replies", {"id": question.id, "accepted": False, "reason": "", "time": time})
        return self

    def open_round(self):
        self.table.do("round")
        return self.beat(0.001)

    def look(self, after, broker_is_there=True):
        self.now += after
        self.follower.look_for_silence(self.now, self.now if broker_is_there else 0)
        return [body["status"] for body in self.bodies("status")]

    def bodies(self, topic):
        return [message.body for message, _ in self.consumer._unread if message.topic == topic]


@pytest.fixture
def listening(monkeypatch):
    return Listening(monkeypatch)


@pytest.mark.parametrize("skew", [0, 40, -40])
def test_the_window_is_as_long_as_the_table_says_whatever_its_clock(skew, monkeypatch):
    listening = Listening(monkeypatch, skew).open_round()
    assert listening.window.seconds_left == pytest.approx(11.5, abs=0.01)
    assert listening.consumer.clock_offsets["t"] == pytest.approx(skew, abs=0.01)
    warnings = [body["reason"] for body in listening.bodies("problem")]
    assert [text.count("40 seconds") for text in warnings] == [1] * bool(skew)
    assert listening.bodies("status")[-1].get("warning") == (warnings or [None])[0]


def test_news_that_was_held_up_lengthens_no_window(listening):
    listening.table.do("round")
    assert listening.beat(0.001, delayed=8).window.seconds_left == pytest.approx(3.5, abs=0.01)


def test_a_delay_that_every_state_shares_is_found_by_asking_the_table(listening):
    listening.states_lag = 8
    assert listening.beat().open_round().window.seconds_left == pytest.approx(3.5, abs=0.01)


def test_a_table_that_stops_answering_takes_no_bets(listening):
    listening.open_round().answers = False
    assert listening.beat(2).beat(2).window.check({"tie": 1})
    with pytest.raises(StakeError, match="answers are too slow"):
        listening.beat(2).window.check({"tie": 1})


def test_what_waited_through_a_long_freeze_of_our_own_opens_no_window(listening):
    listening.table.do("round")
    assert listening.beat(0.001, delayed=30).window.seconds_left == 0


def test_a_lag_that_builds_up_and_stays_is_not_taken_for_the_tables_clock(listening):
    for beat in range(60):
        listening.beat(delayed=0.25 * (beat < 20))
    assert listening.open_round().window.seconds_left == pytest.approx(6.5, abs=0.1)


@pytest.mark.parametrize(("skew", "questions"), [(0, 0), (40, 0), (-40, 1)])
def test_with_no_bets_a_table_is_asked_only_when_its_states_look_old(skew, questions, monkeypatch):
    listening = (
        Listening(monkeypatch, skew, bets=False).beat().beat(run="second").beat(run="second")
    )
    assert listening.consumer.clock_offsets["t"] == pytest.approx(skew, abs=0.01)
    assert (listening.asked, len(listening.bodies("problem"))) == (questions, bool(skew))


@pytest.mark.parametrize("skew", [0, 3])
def test_delayed_states_neither_raise_nor_clear_a_clock_warning(skew, monkeypatch):
    listening = Listening(monkeypatch, skew, bets=False)
    listening.beat(delayed=3)
    for _ in range(30):
        listening.beat()
    assert listening.consumer.clock_offsets["t"] == pytest.approx(skew, abs=0.01)
    assert ("warning" in listening.bodies("status")[-1]) == bool(skew)


@pytest.mark.parametrize(("step", "words"), [(30, "30 seconds ahead"), (-30, "30 seconds behind")])
@pytest.mark.parametrize("whose", ["the table's", "ours"])
def test_a_clock_that_steps_is_warned_of_until_it_is_set_right(whose, step, words, monkeypatch):
    listening = Listening(monkeypatch, bets=False)

    def warning_after(seconds):
        if whose == "ours":
            listening.skew += seconds
        else:
            listening.table.now += 1000 * seconds
            listening.states_lag += seconds
        for _ in range(2):
            listening.beat()
        return listening.bodies("status")[-1].get("warning")

    assert words in warning_after(step)
    assert warning_after(-step) is None


def test_a_state_from_after_a_step_of_the_clock_waits_for_the_next_answer(listening):
    listening.open_round().answers = False
    later = {key: format_time(listening.table.now + ms) for key, ms in STEPPED.items()}
    assert listening.beat(0.001, delayed=2, **later).window.seconds_left == 0
    listening.answers, listening.states_lag = True, 40
    assert listening.beat(0.001, **later).window.seconds_left == pytest.approx(9.5, abs=0.01)


def test_a_small_step_back_shortens_the_window_for_seconds_only(listening):
    listening.states_lag = -1.5
    listening.table.now -= 1500
    for _ in range(6):
        listening.beat()
    assert listening.open_round().window.seconds_left == pytest.approx(11.5, abs=0.01)


def test_a_controller_that_starts_from_behind_takes_no_bets_even_once_it_has_caught_up(listening):
    listening.open_round().beat(sequence="000000000040")
    listening.beat(run="copy", sequence="000000000020").beat(run="copy", sequence="000000000041")
    with pytest.raises(StakeError, match="put back from a copy"):
        listening.window.check({"tie": 1})
    assert ["new --data-dir" in body["reason"] for body in listening.bodies("problem")] == [True]


def test_bets_taken_while_news_of_an_early_card_was_held_up_are_late(listening):
    window = listening.open_round().window
    window.check({"tie": 1}, "before")
    listening.beat()
    listening.table.scan("9S")
    listening.now += 2
    window.check({"tie": 1}, "after")
    events = listening.table.do("resume").events
    assert [bet for event in events * 2 for bet in window.late_bets(event)] == ["after"]


def test_a_bet_after_a_late_one_is_late_even_if_the_clocks_reading_has_fallen(listening):
    listening.open_round().states_lag = 8
    window = listening.beat().window
    window.check({"tie": 1}, "stake")
    listening.states_lag = 0
    for _ in range(6):
        listening.beat()
    window.check({}, "undo")
    listening.beat(0.5).table.scan("9S")
    events = listening.table.do("resume").events
    assert [bet for event in events for bet in window.late_bets(event)] == ["stake", "undo"]


def test_a_table_that_is_behind_the_saved_position_takes_no_bets(monkeypatch):
    listening = Listening(monkeypatch, positions={"t": ("s", 40)}).open_round()
    assert listening.window.seconds_left == 0
    assert listening.beat(sequence="000000000041").window.check({"tie": 1})


def test_a_retained_state_opens_no_window(listening):
    listening.open_round().follower.reconnected(listening.now)
    assert listening.beat().window.seconds_left == 0
    assert listening.beat().window.check({"tie": 1}) == "t.s.1.1"


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda own: own.look(2.6), "lost"),
        (lambda own: own.take("status", {"status": "lost"}), "lost"),
        (lambda own: own.take("status", {"status": "online", "fault": "disk"}), "paused"),
        (lambda own: (own.table.do("pause"), own.beat()), "paused"),
        (lambda own: own.take("events", own.table.do("pause").events[-1]), "closed"),
        (lambda own: own.beat(heartbeat_seconds=None), "no heartbeat"),
        (lambda own: own.beat(closes_at="soon"), "no betting clock"),
        (lambda own: setattr(own.consumer, "_connected", False), "not been heard"),
    ],
)
def test_the_window_fails_closed(listening, trouble, cause):
    trouble(listening.open_round())
    with pytest.raises(StakeError, match=cause):
        listening.window.check({"tie": 1})


def test_heartbeats_are_not_handed_on_and_their_end_is_a_lost_table(listening):
    assert len(listening.bodies("state")) == 1
    assert listening.look(6) == listening.look(2, broker_is_there=False) == ["online"]
    assert listening.look(0) == ["online", "lost"]
    assert listening.beat().look(0) == ["online", "lost", "online"]


def test_the_wills_of_a_broker_that_stops_are_not_held_against_the_tables(listening):
    listening.take("status", {"status": "lost"})
    listening.follower.reconnected(listening.now)
    listening.take("status", {"status": "lost"})
    assert listening.look(3) == ["online"]
    assert listening.look(3) == ["online", "lost"]


@pytest.mark.parametrize("first", ["round.result", "round.cancelled"])
def test_a_second_ending_is_a_problem_and_no_event(listening, first):
    kinds = [first, "round.result", "round.cancelled", "round.voided", "round.voided"]
    for number, kind in enumerate(kinds, 1):
        listening.take("events", event_of(number, "s", "t", type=kind, data={"round_id": "r"}))
    endings = [event["type"] for event in listening.bodies("events")]
    assert endings == [first] + ["round.voided"] * (first == "round.result")
    assert len(listening.bodies("problem")) == len(kinds) - len(endings)
