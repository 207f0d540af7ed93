from benchmarks.soak.game_server import Bet
from benchmarks.soak.studio import soak
from benchmarks.soak.verdict import judge_bets, judge_events
from tests.support.stub_table import event_of


def wrong(report):
    return {name: count for name, count in report.items() if name.startswith("WRONG")}


def test_no_bet_is_late_or_stranded_and_no_event_lost_through_every_kind_of_fault(tmp_path):
    report = soak(tmp_path, rounds=24, tables=6, faults=12, outages=1, seed=1, kills=1, longest=0.6)
    assert [name for name, count in wrong(report).items() if count] == []
    assert sum(name.startswith("faults") for name in report) == 12
    assert report["bets settled"]


def test_the_soak_would_notice_each_kind_of_failure():
    endings = (["settled"], [], ["settled", "returned"])
    assert all(
        wrong(judge_bets([Bet({}, "r", 5.001, each) for each in endings], {"r": 5})).values()
    )
    assert not any(wrong(judge_bets([Bet({}, "r", 4.999, ["settled"])], {"r": 5})).values())

    # A restored copy opened the id again at 8, and its own first card came at 9.
    again = [Bet({}, "r", at, ["settled"]) for at in (4, 6, 8.5, 9.5)]
    assert judge_bets(again, {"r": 9}, [("r", 5, 8)])["WRONG: late bets that stand"] == 2

    one, two, three = (event_of(number) for number in (1, 2, 3))
    hand = {"cards": ["AS"]}
    data = {"round_id": "r", "player": hand, "banker": hand, "winner": "tie"}
    received = [two | {"type": "round.result", "data": data}, one, one]
    received.append(one | {"stream": "replay"})
    assert all(wrong(judge_events([one, two, three], received, {}, {"one"}, [])).values())
