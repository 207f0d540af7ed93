import pytest

from drivers.device import SetupError
from drivers.keyboard.keys import DOWN, EVENT, KEY, UP
from drivers.readings import Key, Notice
from drivers.relay import Relay
from table_controller.settings.devices import DeviceSettings
from tests.support.parsers import outputs_of, parser_for


def keypad(driver, *keys, **options):
    return parser_for(driver, port="pad", keys=dict.fromkeys(keys, "confirm"), **options)


def events(code, *values):
    return b"".join(EVENT.pack(1, 0, KEY, code, value) for value in values)


@pytest.mark.parametrize(
    ("key", "code"),
    [
        *[("F1", 59), ("f12", 88), ("F13", 183), ("b", 48), ("KEY_B", 48), ("1", 2), ("1", 79)],
        *[("KP1", 79), ("+", 78), ("Enter", 28), ("Enter", 96), ("Space", 57), ("PageDown", 109)],
        ("CODE288", 288),
    ],
)
def test_a_key_is_known_by_the_names_that_people_give_it(key, code):
    data = events(code, DOWN, 2, 2, DOWN, UP)
    reads = [data[index : index + 1] for index in range(len(data))]
    assert outputs_of(keypad("keyboard", key), *reads) == [Key(key, "down"), Key(key, "up")]


def test_letters_follow_the_layout_and_a_misnamed_key_is_refused():
    assert outputs_of(keypad("keyboard", "Z", layout="de"), events(21, DOWN)) == [Key("Z", "down")]
    with pytest.raises(SetupError, match="there is no key Pedal"):
        keypad("keyboard", "Pedal")


def test_a_key_that_was_down_before_the_link_came_up_is_no_press():
    assert outputs_of(keypad("keyboard", "F1"), events(59, 2, 2, UP)) == [Key("F1", "up")]


def test_a_keypad_that_sends_text_gives_keys_and_never_a_card():
    outputs = outputs_of(keypad("serial", "a", "OK"), b"A\rok\raa", None, b"9S\rNR\r1\xb0H\r")
    assert outputs[:3] == [Key("a", "typed"), Key("OK", "typed"), Key("a", "typed")]
    assert [type(output) for output in outputs[3:]] == [Notice] * 3
    assert "9S" not in repr(outputs)


def test_a_press_that_waited_out_a_freeze_is_ignored_aloud(monkeypatch):
    posted, now = [], [0.0]
    monkeypatch.setattr("drivers.relay.time.monotonic", lambda: now[0])
    relay = Relay(posted.append)
    now[0] = 5
    relay.note_read(got_data=True)
    relay.pass_on([Key("F1", "down")])
    assert posted == [Notice("a key was held up on its way, and is ignored: press it again")]


def test_a_keypad_calls_with_the_numeric_keys_that_are_not_bound_to_anything_else():
    keys = DeviceSettings(driver="keyboard", port="pad", keys={"F1": "round", "+": "cut"}).all_keys
    assert (keys["KP7"], keys["KPMINUS"], keys["+"]) == ("call 7", "call clear", "cut")
    assert "KPPLUS" not in keys
    assert outputs_of(keypad("keyboard", *keys), events(71, DOWN)) == [Key("KP7", "down")]
