"""What `live_table` stages for a game server, as its `BettingWindow` and its events show it."""

import pytest

from table_controller import BettingWindow, Consumer, InputError, StakeError
from tests.support.broker import wait_until

TIE = {"tie": 1}


@pytest.fixture
def consumer(live_table):
    with Consumer(live_table.url, from_start=True) as consumer:
        live_table.attach(consumer)
        yield consumer


@pytest.fixture
def window(live_table, consumer):
    return BettingWindow(consumer, live_table.table_id)


@pytest.fixture
def round_id(live_table, window):
    """Of a round that is open for bets."""
    opened = live_table.open_round()["data"]["round_id"]
    assert window.check(TIE) == opened
    return opened


def assert_refused(window, cause):
    with pytest.raises(StakeError, match=cause):
        window.check(TIE)


def heard_until(consumer, kind):
    return next(event["data"] for event in consumer.events(20) if event["type"] == kind)


def test_time_passes_only_when_asked_and_a_bet_after_the_close_is_refused(live_table, window):
    for _ in range(5):
        assert window.seconds_left == 0
        live_table.open_round()
        live_table.wait(8)
        assert 0 < window.seconds_left <= 3.5
        assert live_table.state["phase"] == "last_bets"
        live_table.wait(4)
        assert_refused(window, "bets are closed")
        live_table.play()


def test_a_consumer_that_joins_during_betting_can_bet(live_table):
    round_id = live_table.open_round()["data"]["round_id"]
    with Consumer(live_table.url) as late:
        live_table.attach(late)
        assert BettingWindow(late, live_table.table_id).check(TIE) == round_id
    assert live_table.play()["data"]["round_id"] == round_id


def test_a_window_that_is_not_attached_learns_the_skipped_time_by_asking(live_table):
    with Consumer(live_table.url) as consumer:
        window = BettingWindow(consumer, live_table.table_id)
        live_table.wait(3600)
        live_table.open_round()
        assert wait_until(lambda: window.seconds_left) <= 11.5
        live_table.wait(11.6)
        wait_until(lambda: not window.seconds_left)
        assert live_table.state["phase"] == "last_bets"


@pytest.mark.table_settings({"rounds.betting_seconds": 1, "rounds.last_bets_seconds": 0})
def test_heartbeats_go_on_between_calls_and_no_timer_fires(live_table, consumer):
    live_table.open_round()

    def heard():
        with consumer._presence_of(live_table.table_id) as (presence, _):
            return presence.state

    first = heard()
    wait_until(lambda: heard()["time"] > first["time"])
    assert (heard()["phase"], heard()["heartbeat_seconds"]) == ("betting", 2)


def test_a_spare_pc_never_sends_what_the_dead_one_kept_back(live_table, consumer, round_id):
    published = live_table.events
    live_table.lose_broker()
    live_table.play()
    live_table.replace_pc()
    live_table.restore_broker()
    stream = published[0]["stream"]
    assert [event for event in live_table.events if event["stream"] == stream] == published
    assert live_table.play()["stream"] != stream


def test_a_pause_stops_the_betting_clock(live_table, window, round_id):
    live_table.command("pause")
    live_table.wait(60)
    assert_refused(window, "paused")
    live_table.command("resume")
    assert window.check(TIE) == round_id


def test_an_early_card_gives_back_the_bets_that_may_have_followed_it(live_table, window, round_id):
    window.check(TIE, "in time")
    live_table.wait(2)
    window.check(TIE, "in doubt")
    live_table.scan("9S")
    live_table.command("resume")
    live_table.play()
    assert [bet for event in live_table.events for bet in window.late_bets(event)] == ["in doubt"]


@pytest.mark.parametrize(
    "rule",
    [
        pytest.param(rule, marks=pytest.mark.table_settings({"game.after_cut": rule}))
        for rule in ("finish-hand", "one-more")
    ],
)
def test_the_last_hand_ends_the_shoe(live_table, rule):
    result = live_table.play("the last hand")["data"]
    assert (result["last_hand"], result["round"]) == (True, 1 + (rule == "one-more"))
    assert live_table.play()["data"]["shoe"] == 2


def test_a_lost_table_takes_no_bets_and_comes_back_paused(live_table, window, round_id):
    live_table.lose_table()
    assert_refused(window, "lost")
    with pytest.raises(InputError, match="`restart` or `replace_pc`"):
        live_table.play()
    live_table.restart()
    assert live_table.state["incident"]["kind"] == "restarted"
    live_table.command("resume")
    assert window.check(TIE) == round_id
    live_table.lose_table()
    live_table.wait(30)
    live_table.restart()
    live_table.command("resume")
    assert_refused(window, "closed")
    assert live_table.play()["data"]["round_id"] == round_id


def test_a_result_waits_for_a_lost_broker(live_table, consumer, window, round_id):
    live_table.lose_broker()
    assert_refused(window, "not been heard")
    result = live_table.play()["data"]
    live_table.restore_broker()
    assert heard_until(consumer, "round.result") == result
    assert live_table.open_round()["data"]["round_id"] == window.check(TIE)


def test_a_card_that_nobody_heard_of_holds_the_round(live_table, consumer, round_id):
    live_table.lose_broker()
    live_table.scan("9S")
    live_table.command("resume")
    live_table.restore_broker()
    live_table.command("cancel")
    assert heard_until(consumer, "round.cancelled")["reason"] == "close_unheard"


def test_a_spare_pc_ends_the_round_of_the_dead_one(live_table, consumer, window, round_id):
    live_table.deal("9S", "2D")
    live_table.replace_pc()
    assert live_table.state["incident"]["kind"] == "takeover"
    live_table.command("cancel")
    assert heard_until(consumer, "round.cancelled")["round_id"] == round_id
    assert live_table.open_round()["data"]["round_id"] == window.check(TIE) != round_id
    assert len({event["stream"] for event in live_table.events}) == 2


@pytest.mark.parametrize("seconds", [-1, float("nan"), 1e12])
def test_time_only_goes_forward(live_table, seconds):
    with pytest.raises(InputError, match="from 0 to"):
        live_table.wait(seconds)
