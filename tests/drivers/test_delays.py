import pytest

from drivers.delays import Delays


def lateness(*reads, over_network=False):
    """Each read is its time and the number of codes that it brought."""
    delays, found = Delays(0, over_network), []
    for now, codes in reads:
        delays.note_read(now, got_data=bool(codes))
        delays.note_codes(codes)
        found += [delays.seconds_late(now)] * codes
    return [seconds and round(seconds, 2) for seconds in found]


def test_a_machine_that_is_a_little_slow_delays_nothing():
    assert lateness((0.1, 0), (0.4, 1), (0.7, 2)) == [None] * 3


def test_each_card_of_a_backlog_reaches_back_to_before_the_freeze_until_the_port_is_empty():
    assert lateness((0.1, 0), (2.1, 2), (2.15, 1), (2.25, 0), (2.3, 1)) == [2, 2, 2.05, None]


def test_a_freeze_with_nothing_waiting_is_forgotten():
    assert lateness((0.1, 0), (2.1, 0), (2.2, 0), (2.3, 1)) == [None]


def test_a_read_that_timed_out_before_the_freeze_does_not_prove_the_port_empty():
    assert lateness((0.1, 0), (2.1, 0), (2.11, 1)) == [2.01]


def test_a_freeze_between_reading_and_posting_counts():
    delays = Delays(0)
    delays.note_read(0.05, got_data=True)
    assert delays.seconds_late(3.05) == pytest.approx(3)


def test_a_code_with_no_suffix_is_still_late_when_the_pause_ends_it():
    delays = Delays(0)
    delays.note_read(2, got_data=True)
    delays.note_read(2.1, got_data=False)
    assert delays.seconds_late(2.1) == 2.1


def test_a_burst_is_a_stall_only_on_a_network_and_reaches_back_to_the_last_data():
    reads = [(0.1, 1), (0.3, 0), (0.5, 0), (0.6, 2), (0.62, 1), (0.8, 1)]
    assert lateness(*reads, over_network=True) == [None, 0.5, 0.5, 0.52, None]
    assert lateness(*reads) == [None] * 5
