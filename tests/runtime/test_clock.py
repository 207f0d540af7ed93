import pytest

from table_controller.runtime.clock import Clock


class Pc:
    def __init__(self, not_before_ms=0, speed=1.0):
        self.wall, self.monotonic = 1000.0, 5.0
        self.clock = Clock(not_before_ms, speed, lambda: self.wall, lambda: self.monotonic)

    def pass_time(self, seconds, may_jump=False):
        for _ in range(seconds):
            self.wall += 1
            self.monotonic += 1
            self.clock.follow_wall(may_jump)

    @property
    def now(self):
        return self.clock.time_at(self.monotonic)


def test_it_starts_at_the_wall_clock_but_never_before_the_journal():
    assert Pc().now == 1_000_000
    assert Pc(not_before_ms=2_000_000).now == 2_000_000


def test_a_step_forward_waits_until_no_window_runs():
    pc = Pc()
    pc.wall += 3600
    pc.pass_time(12)
    assert pc.now == 1_012_000
    pc.pass_time(1, may_jump=True)
    assert pc.now == pc.wall * 1000


def test_a_step_back_only_lengthens_windows_until_the_two_agree():
    pc = Pc()
    pc.wall -= 10
    pc.pass_time(1, may_jump=True)
    assert pc.now == 1_001_000
    assert pc.clock.seconds_until(pc.now + 12_000) > 12
    pc.pass_time(300)
    assert pc.now == pytest.approx(pc.wall * 1000, abs=250)
    assert pc.clock.seconds_until(pc.now + 12_000) == pytest.approx(12, abs=0.002)


def test_a_fast_clock_leaves_the_wall_behind():
    pc = Pc(speed=50)
    pc.pass_time(2, may_jump=True)
    assert pc.now == 1_100_000
    assert pc.clock.seconds_until(pc.now + 10_000) == pytest.approx(0.2)
