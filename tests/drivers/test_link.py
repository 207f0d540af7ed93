"""Every port driver against its simulated device, over a real pty and a real socket."""

import queue
import socket
from contextlib import closing

import pytest

from drivers.line import ACK, BEEP, NAK
from drivers.link import Link
from drivers.ports import SerialPort
from drivers.readings import Connected, Disconnected, NoRead, Notice, Scan
from drivers.registry import PORT_DRIVERS
from drivers.relay import NOTICES_PER_MINUTE, NoticeLimit, Relay
from simulators.actions import LineNoise, Replug, ShowCode, Unplug
from simulators.devices.registry import encoder, serve
from tests.support.devices import connected, driven, wait_until
from tests.support.parsers import HAND, in_play, outputs_of, parser_for


@pytest.mark.parametrize("transport", ["pty", "tcp"])
@pytest.mark.parametrize("driver", PORT_DRIVERS)
def test_a_hand_is_read_across_an_unplug_and_a_replug(driver, transport):
    expected = in_play(outputs_of(parser_for(driver), *map(encoder(driver), HAND)))
    with connected(driver, transport=transport) as (simulated, _, next_reading):
        for action in HAND[:2]:
            simulated.perform(action)
        assert [next_reading(), next_reading()] == expected[:2]
        simulated.perform(Unplug())
        assert isinstance(next_reading(), Disconnected)
        simulated.perform(Replug())
        assert next_reading() == Connected()
        for action in HAND[2:]:
            simulated.perform(action)
        assert [next_reading() for _ in expected[2:]] == expected[2:]


def test_a_port_that_is_missing_at_start_is_awaited():
    with closing(serve("serial")) as scanner:
        scanner.perform(Unplug())
        with driven("serial", scanner.port) as (_, next_reading):
            assert next_reading() == Disconnected(f"{scanner.port}: no such device")
            scanner.perform(Replug())
            assert next_reading() == Connected()


def test_a_port_is_not_shared():
    with connected("serial") as (scanner, _, _), driven("serial", scanner.port) as (_, second):
        assert second() == Disconnected(f"{scanner.port}: another program has it open")


def test_a_code_with_no_suffix_is_ended_by_the_pause():
    with connected("serial", suffix="") as (scanner, _, next_reading):
        scanner.perform(ShowCode("SA"))
        assert next_reading() == Scan("SA")


class ScriptedPort:
    def __init__(self, *reads):
        self.reads, self.closed = list(reads), False

    def read(self):
        if not self.reads:
            raise OSError("gone")
        return self.reads.pop(0)

    def close(self):
        self.closed = True


def test_stale_bytes_are_never_dealt_and_an_outage_is_said_once():
    ports = [ScriptedPort(b"SA\r", b"", b"DK\rH"), ScriptedPort(), ScriptedPort(b"")]
    readings, unopened = queue.Queue(), iter(ports)
    link = Link("COM1", lambda: next(unopened), parser_for("serial"), readings.put)
    link.start()
    assert [readings.get(timeout=30) for _ in range(6)] == [
        Connected(),
        Notice("discarded 3 stale bytes on connecting"),
        Scan("DK"),
        NoRead(),
        Disconnected("COM1: gone"),
        Connected(),
    ]
    link.stop()
    assert all(port.closed for port in ports)


def test_a_serial_server_is_probed_while_the_table_is_quiet():
    with (
        closing(serve("serial", transport="tcp")) as scanner,
        closing(SerialPort(scanner.port, 9600)) as port,
    ):
        assert port.serial._socket.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


def test_a_honeywell_is_acknowledged_asked_again_and_made_to_beep():
    with connected("serial", {"ack": True}, ack=True) as (scanner, device, next_reading):
        scanner.perform(LineNoise(b"x\xff"))
        scanner.perform(ShowCode("SA"))
        assert isinstance(next_reading(), Notice)
        assert next_reading() == Scan("SA")
        device.signal(True)
        device.signal(False)
        wait_until(lambda: scanner.heard == ACK + NAK + ACK + BEEP * 2)


def test_a_honeywell_that_scanned_while_nobody_listened_is_freed_and_its_card_not_dealt():
    with closing(serve("serial", ack=True)) as scanner:
        scanner.perform(ShowCode("SA"))
        with driven("serial", scanner.port, ack=True) as (_, next_reading):
            assert next_reading() == Connected()
            wait_until(lambda: scanner.heard == ACK)
            scanner.perform(ShowCode("DK"))
            assert next_reading() == Scan("DK")


def test_a_zebra_is_woken_before_its_beep():
    with connected("ssi") as (scanner, device, _):
        device.signal(False)
        wait_until(lambda: scanner.heard.endswith(bytes.fromhex("FD 41 00 05 E6 04 00 06 FF 0B")))


def test_a_new_zebra_has_its_packets_turned_on_and_is_acknowledged():
    with connected("ssi", packets=False) as (scanner, _, next_reading):
        wait_until(lambda: b"\xee\x01" in scanner.heard)
        scanner.perform(ShowCode("SA"))
        assert next_reading() == Scan("SA")
        wait_until(lambda: scanner.heard.endswith(bytes.fromhex("04 D0 04 00 FF 28")))


def test_noise_that_was_only_counted_is_told_before_the_next_card():
    posted = []
    Relay(posted.append).pass_on([*[Notice("line noise")] * 25, Scan("SA"), Scan("DK")])
    assert posted[NOTICES_PER_MINUTE:] == [
        Notice("15 notices that were only counted"),
        Scan("SA"),
        Scan("DK"),
    ]


def test_a_flood_of_notices_is_counted_instead():
    limit, noise = NoticeLimit(), Notice("line noise")
    admitted = [notice for _ in range(100) if (notice := limit.admit(noise, now=1))]
    assert len(admitted) == NOTICES_PER_MINUTE
    assert "only counted" in admitted[-1].text
    assert "after 90 notices" in limit.admit(noise, now=62).text
