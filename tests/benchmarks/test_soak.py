from benchmarks.soak import compare, soak
from tests.support.stub_table import event_of


def test_nothing_is_lost_doubled_or_wrong_through_kills_and_outages(tmp_path):
    report = soak(tmp_path, rounds=130, kills=8, outages=5, seed=1, outage_seconds=0.4)
    assert {name: count for name, count in report.items() if "WRONG" in name and count} == {}
    assert sum(count for name, count in report.items() if name.startswith("kills")) == 8
    assert sum(count for name, count in report.items() if name.startswith("outages")) == 5


def test_the_soak_would_notice_each_kind_of_failure():
    one, two, three = (event_of(number) for number in (1, 2, 3))
    assert all(compare([one, two, three], [two, one, one], [(["AS"], ["2S"], "tie")]).values())
