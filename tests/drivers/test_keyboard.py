import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from drivers.device import SetupError
from drivers.keyboard.event_port import keyboard_opener
from drivers.keyboard.keys import EVENT
from drivers.keyboard.layouts import LAYOUTS
from drivers.readings import Scan
from simulators.actions import ShowCode
from simulators.devices.registry import encoder
from tests.support.parsers import outputs_of, parser_for

pytest.importorskip("evdev")
from evdev import ecodes


def keys(text):
    """Events for "+LEFTSHIFT S -LEFTSHIFT": + is down, - is up, = a repeat, else down and up."""
    values = {"+": [1], "-": [0], "=": [2]}
    return b"".join(
        EVENT.pack(
            1_800_000_000, 5, ecodes.EV_KEY, ecodes.ecodes["KEY_" + key.lstrip("+-=")], value
        )
        for key in text.split()
        for value in values.get(key[0], [1, 0])
    )


def typed(*reads, **options):
    return [scan.payload for scan in outputs_of(parser_for("keyboard", **options), *reads)]


@pytest.mark.parametrize(
    ("events", "payload"),
    [
        ("+LEFTSHIFT S -LEFTSHIFT 9 ENTER", "S9"),
        ("+RIGHTSHIFT +LEFTSHIFT -LEFTSHIFT S A -RIGHTSHIFT KPENTER", "SA"),
        ("CAPSLOCK S 9 CAPSLOCK X TAB", "S9x"),
        ("CAPSLOCK +LEFTSHIFT S -LEFTSHIFT 9 ENTER", "s9"),
        ("+KP0 =KP0 =KP0 -KP0 NUMLOCK KP5 KP2 ENTER", "052"),
        ("+LEFTALT KP0 KP8 KP3 -LEFTALT +LEFTALT KP0 KP4 KP9 -LEFTALT ENTER", "S1"),
        ("S 9 +LEFTCTRL J -LEFTCTRL", "s9"),
        ("S F5 9 ENTER", "s?9"),
    ],
)
def test_key_events_become_a_code(events, payload):
    assert parser_for("keyboard").feed(keys(events)) == [Scan(payload)]


@pytest.mark.parametrize(
    ("layout", "payload"), [("us", "qy/!"), ("uk", "qy/!"), ("de", "qz-!"), ("fr", "ay!1")]
)
def test_the_same_keys_follow_the_scanners_country(layout, payload):
    assert typed(keys("Q Y SLASH +LEFTSHIFT 1 -LEFTSHIFT ENTER"), layout=layout) == [payload]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_can_type_a_command_after_a_symbology_id(layout):
    events = encoder("keyboard", layout=layout)(ShowCode("]C0CMD-DROPPED-2"))
    assert typed(events, layout=layout) == ["CMD-DROPPED-2"]


def test_events_that_the_kernel_dropped_spoil_the_code():
    dropped = EVENT.pack(0, 0, ecodes.EV_SYN, ecodes.SYN_DROPPED, 0)
    assert typed(keys("S"), dropped, keys("9 ENTER")) == ["s?9"]


def test_shift_does_not_stay_down_through_an_unplug():
    parser = parser_for("keyboard")
    parser.feed(keys("+LEFTSHIFT"))
    parser.cut_off()
    assert parser.feed(keys("0 0 1 ENTER")) == [Scan("001")]


def test_a_capture_of_plain_text_is_read_too():
    assert typed(b"SA\nDK\n" * 10) == ["SA", "DK"] * 10


def test_an_input_device_is_grabbed_and_its_events_are_read(monkeypatch):
    # There is no /dev/uinput to make a real one with, so a pipe stands behind evdev's interface.
    reading, writing = os.pipe()
    calls = []

    def read():
        events = EVENT.iter_unpack(os.read(reading, 4096))
        return (SimpleNamespace(type=e[2], code=e[3], value=e[4]) for e in events)

    device = SimpleNamespace(
        fd=reading, read=read, grab=lambda: calls.append("grab"), close=lambda: os.close(reading)
    )
    monkeypatch.setattr("evdev.InputDevice", lambda path: calls.append(path) or device)
    port = keyboard_opener("/dev/input/event7", 9600)()
    assert port.read() == b""
    os.write(writing, keys("S 9 ENTER"))
    assert typed(port.read()) == ["s9"]
    assert calls == ["/dev/input/event7", "grab"]
    port.close()
    os.close(writing)


def test_without_evdev_an_input_device_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "evdev", None)
    with pytest.raises(SetupError, match="pip install evdev"):
        keyboard_opener("/dev/input/event7", 9600)


def test_standard_input_is_read_to_its_end():
    script = """
import queue
from drivers.device import DeviceConfig
from drivers.registry import open_device
readings = queue.Queue()
open_device(DeviceConfig("keyboard", "-", prefixes={"1": "player-1"}), readings.put).start()
for _ in range(4):
    print(readings.get(timeout=30))
"""
    run = subprocess.run([sys.executable, "-c", script], input=b"1SA\r\ndealer Anna", stdout=-1)
    assert run.stdout.decode().splitlines() == [
        "Connected()",
        repr(Scan("SA", "player-1")),
        repr(Scan("dealer Anna")),
        "Disconnected(reason='standard input has ended')",
    ]
