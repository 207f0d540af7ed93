"""A real shoe's bytes, through the driver and the table."""

import json
from collections import Counter

import msgspec
import pytest

from table_controller.scanlog.device_inputs import input_of
from table_controller.scanlog.replay import Replay
from table_controller.settings.loading import Layers
from tests.support.angel_eye import frames_in, joined
from tests.support.broker import Mosquitto, Subscriber
from tests.support.controller import Run, cli
from tests.support.parsers import parser_for


@pytest.fixture(scope="module")
def capture(reference_data):
    return reference_data / "angel-eye-capture.bin"


def shoes_own_verdicts(data):
    results = [copies[0][3] for copies in frames_in(data) if copies[0][2:3] == b"G"]
    winners = {1: "player", 2: "tie", 4: "banker"}
    return [(winners[byte >> 4 & 7], bool(byte & 1), bool(byte & 2)) for byte in results]


def results_in(events):
    return [event["data"] for event in events if event["type"] == "round.result"]


def check_whole_capture(events, data):
    verdicts = [
        (result["winner"], bool(result["player"]["pair"]), bool(result["banker"]["pair"]))
        for result in results_in(events)
    ]
    assert len(verdicts) == 16
    assert verdicts == shoes_own_verdicts(data)
    kinds = Counter(event["data"]["kind"] for event in events if event["type"] == "incident.opened")
    assert kinds == {"overdraw": 3}
    assert sum(event["type"] == "round.cancelled" for event in events) == 1


def test_replay_gives_the_shoes_own_results(capture):
    run = cli("replay", "--driver", "angel-eye", capture, "--format", "events")
    check_whole_capture(list(map(json.loads, run.stdout.splitlines())), capture.read_bytes())


def test_so_does_a_live_table_with_its_default_settings_whose_dealer_never_has_to_call(
    capture, tmp_path
):
    with (
        Mosquitto(tmp_path) as broker,
        Subscriber(broker.url) as heard,
        Run(tmp_path, broker.url, arguments=["--driver", "angel-eye"]) as table,
    ):
        results = 0
        for copies in frames_in(capture.read_bytes()):
            table.write(joined([copies]))
            results += copies[0][2:3] == b"G"
            if results:
                heard.wait_event("round.result", count=results)
        heard.wait_event("round.cancelled")
        check_whole_capture(heard.events(), capture.read_bytes())
        assert all(event["data"]["checked_by"] for event in heard.events("round.result"))


def hands_published(frames):
    """With a manager who cancels whatever is in doubt at the next hand, so that play goes on."""
    replay, events = Replay(Layers(), keep_going=True), []
    for reading in parser_for("angel-eye").feed(joined(frames)):
        events += replay.feed(input_of(reading, "shoe"))
    results = results_in(json.loads(msgspec.json.encode(events)))
    return [(result["winner"], result["player"], result["banker"]) for result in results]


def test_losing_all_three_copies_of_any_frame_never_gives_a_wrong_result(capture):
    frames = frames_in(capture.read_bytes())
    ends = [index + 1 for index, copies in enumerate(frames) if copies[0][2:3] == b"G"]
    bounds = [0, *ends, len(frames), len(frames)]
    for start, end, next_end in zip(bounds, bounds[1:], bounds[2:], strict=False):
        true = hands_published(frames[start:next_end])
        for lost in range(start, end):
            published = hands_published(frames[start:lost] + frames[lost + 1 : next_end])
            assert published in (true, true[1:]), lost
