import asyncio
from decimal import Decimal
from types import SimpleNamespace

from benchmarks.players.crowd import Sent
from benchmarks.players.studio import Studio
from benchmarks.players.verdict import judge_money
from table_controller.client.ledger import Entry


def wrong(report):
    return {name: count for name, count in report.items() if name.startswith("WRONG")}


def test_every_balance_is_right_after_play_has_been_killed(tmp_path):
    with Studio(tmp_path, players=10, tables=1, betting_seconds=3, seed=1) as studio:
        report = asyncio.run(studio.run(kills=1, broker_kills=0, seconds_between=5))
    assert not any(wrong(report).values()), report
    assert report["bets and undos accepted"]


def test_the_benchmark_would_notice_each_kind_of_failure():
    answers = {"late": 200, "lost": 200, "refused": 409, "failed": 500}
    sent = [Sent(key, "r", {"tie": "1"}, 0, 0, status) for key, status in answers.items()]
    entries = [
        Entry(1, 6000, "ada", "stake", "r", key, "tie", Decimal(-1), Decimal(99))
        for key in ("late", "refused")
    ]
    hands = {"player": {"cards": ["9S", "KS"]}, "banker": {"cards": ["7S", "KH"]}}
    events = [
        {"type": "round.bets_closed", "time": "1970-01-01T00:00:05Z", "data": {"round_id": "r"}},
        {"type": "round.result", "data": {"round_id": "r", **hands}},
    ]
    players = [SimpleNamespace(name="ada", sent=sent)]
    assert all(wrong(judge_money(players, 100, entries, events, {"r": 7})).values())
