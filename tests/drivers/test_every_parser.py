"""One suite for all the parsers."""

import io
import pickle
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drivers.device import DeviceConfig, SetupError
from drivers.readings import Notice
from drivers.registry import PORT_DRIVERS, open_device, read_capture
from simulators.devices.registry import SPEAKERS
from tests.support.parsers import (
    MAX_HELD_BYTES,
    PARSERS,
    Promises,
    config_for,
    in_play,
    messages_of,
    outputs_of,
    parser_for,
)

every_parser = pytest.mark.parametrize("name", PARSERS)


def test_every_port_driver_has_a_simulated_device_and_is_in_this_suite():
    assert set(PORT_DRIVERS) == set(SPEAKERS) == {case["driver"] for case in PARSERS.values()}


@every_parser
def test_any_split_of_any_bytes_gives_the_same_bounded_readings(name):
    promises = Promises(name)
    message = st.sampled_from(messages_of(PARSERS[name]["driver"]))
    fragment = st.builds(lambda data, cut: data[cut:], message, st.integers(1, 12))
    filler = st.sampled_from([b"\0" * 40, b"A" * 250, b"\r", b"\x1b(B", b"]C0", b"SA", b"P"])
    burst = st.lists(message | fragment | filler | st.binary(max_size=12), max_size=6).map(b"".join)

    @settings(max_examples=100)
    @given(st.lists(burst, min_size=1, max_size=3), st.lists(st.integers(0, 2000), max_size=12))
    def check(bursts, cuts):
        promises.check(bursts, cuts)

    check()


@every_parser
def test_a_byte_at_a_time_reads_like_all_at_once(name):
    data = b"".join(messages_of(PARSERS[name]["driver"]))
    whole = outputs_of(parser_for(**PARSERS[name]), data)
    assert len(in_play(whole)) >= 5
    assert outputs_of(parser_for(**PARSERS[name]), *(bytes([byte]) for byte in data)) == whole


@every_parser
def test_endless_noise_takes_no_memory_and_the_next_message_is_read(name):
    parser = parser_for(**PARSERS[name])
    fresh = len(pickle.dumps(parser))
    for flood in (random.Random(1).randbytes(30_000), *(bytes([b]) * 5000 for b in b"\0A\5[\xff")):
        parser.feed(flood)
        assert len(pickle.dumps(parser)) < fresh + MAX_HELD_BYTES
    parser.finish()
    message = messages_of(PARSERS[name]["driver"])[0]
    expected = in_play(outputs_of(parser_for(**PARSERS[name]), message))
    assert in_play(outputs_of(parser, message)) == expected


@pytest.mark.parametrize("name", ["serial", "serial-ack", "ssi", "angel-eye", "bee-tek"])
def test_a_notice_of_a_spoiled_message_is_the_same_whatever_its_card(name):
    first, second = messages_of(PARSERS[name]["driver"])[:2]
    for index in range(len(first)):
        notices = [
            [
                output
                for output in outputs_of(
                    parser_for(**PARSERS[name]), message[:index] + b"\xfe" + message[index + 1 :]
                )
                if isinstance(output, Notice)
            ]
            for message in (first, second)
        ]
        assert notices[0] == notices[1]


@pytest.mark.parametrize("driver", PORT_DRIVERS)
def test_a_capture_gives_the_readings_of_the_live_stream(driver):
    data = b"".join(messages_of(driver))
    readings = list(read_capture(config_for(driver), io.BytesIO(data)))
    assert readings == in_play(outputs_of(parser_for(driver), data))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (DeviceConfig("laser", "COM1"), "not a driver"),
        (DeviceConfig("serial"), "has no port"),
        (DeviceConfig("serial", "tcp://127.0.0.1:4001"), "written socket://"),
        (DeviceConfig("serial", "127.0.0.1:4001"), "no socket:// in front"),
        (DeviceConfig("ssi", "socket://127.0.0.1"), "a host and a port number"),
    ],
)
def test_a_device_that_can_never_work_is_refused_at_once(config, cause):
    with pytest.raises(SetupError, match=cause):
        open_device(config, print)


def test_a_driver_is_loaded_only_when_it_is_named():
    script = (
        "import sys; from drivers.registry import *; from drivers.device import DeviceConfig\n"
        "make_parser(DeviceConfig('bee-tek')); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "drivers.bee_tek" in loaded
    assert not loaded & {"drivers.ssi", "drivers.camera", "drivers.keyboard", "serial", "evdev"}
