import json
import time

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.contract.requests import Request
from table_controller.contract.times import format_time
from table_controller.mqtt.keys import Key
from table_controller.mqtt.publisher.gate import COMMAND_BURST, Admitted, Gate, Resend, TurnedAway
from table_controller.mqtt.signing import Command, sign
from table_controller.words import Phrase

MANAGER, VIDEO = Key("pit", True, b"m" * 32), Key("video", False, b"v" * 32)


def in_seconds(seconds):
    return format_time(int((time.time() + seconds) * 1000))


def signed(key=MANAGER, **changes):
    fields = {"id": "a1", "table": "table-1", "sender": "ana", "command": "enter 7H"}
    fields |= {"round_id": "r1", "incident": "i1", "expires": in_seconds(60)}
    return sign(Command(**fields | changes), key.secret)


def check(payload, retained=False):
    return Gate("table-1", [VIDEO, MANAGER]).check(payload, retained)


def test_a_signed_command_gets_its_keys_name_and_rights():
    request = Request("enter 7H", "ana (key pit)", True, "r1", "i1", "pit:a1")
    assert check(signed()) == Admitted("a1", request)
    assert check(signed(VIDEO)).request.manager is False


@pytest.mark.parametrize(
    "change",
    [
        {"id": "a2"},
        {"sender": "bo"},
        {"command": "enter 8H"},
        {"round_id": "r2"},
        {"round_id": None},
        {"incident": None},
        {"round_id": "i1", "incident": "r1"},
        {"expires": in_seconds(200)},
        {"signature": "é" * 64},
    ],
    ids=lambda change: "+".join(change),
)
def test_an_altered_command_is_turned_away(change):
    refusal = check(json.dumps(json.loads(signed()) | change).encode())
    assert refusal.why.code == "command_bad_signature"
    assert refusal.by is None


def test_a_command_cannot_be_readdressed_to_another_table_with_the_same_key():
    for_another = signed(table="table-2")
    assert check(for_another).why.args == {"table": "table-1"}
    assert check(for_another.replace(b"table-2", b"table-1")).why.code == "command_bad_signature"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"key": Key("other", True, b"o" * 32)}, "command_bad_signature"),
        ({"expires": in_seconds(-1)}, "command_expired"),
        ({"expires": in_seconds(3600)}, "command_expires_late"),
        ({"expires": None}, "command_no_expiry"),
        ({"expires": "soon"}, "command_no_expiry"),
        ({"expires": "9999-12-31T23:59:59-23:00"}, "command_no_expiry"),
        ({"sender": None}, "command_no_sender"),
        ({"sender": "ana\nenter 7H"}, "command_control_character"),
        ({"sender": "x" * 65}, "command_malformed"),
        ({"command": "enter 7H 7H"}, "usages"),
        ({"command": "deal 7H"}, "misspelt_command"),
    ],
    ids=lambda value: value if isinstance(value, str) else "+".join(value),
)
def test_an_unfit_command_is_turned_away_with_a_reason_that_names_no_card(change, code):
    refusal = check(signed(**change))
    assert refusal.id == "a1"
    assert refusal.why.code == code
    assert "7H" not in repr(refusal.why.args)
    assert "7H" not in str(refusal.why).removesuffix("as in: enter 7H banker-2")


def test_unsigned_retained_and_oversized_commands_are_turned_away():
    unsigned = msgspec.json.encode(Command(id="a1", table="table-1", command="pause"))
    assert check(unsigned) == TurnedAway("a1", Phrase("refusal.command_unsigned"))
    assert check(signed(), retained=True).why.code == "command_retained"
    assert "at most 2048 bytes" in str(check(signed() + b" " * 2048).why)


@pytest.mark.parametrize(
    "name", ["confirm", "rescan", "defective", "enter", "undo", "resume", "cancel"]
)
def test_a_command_that_acts_on_a_round_must_name_it(name):
    text = "enter 7H" if name == "enter" else name
    assert check(signed(command=text, round_id=None, incident=None)).why == Phrase(
        "refusal.command_names_no_round", {"command": name}
    )
    assert isinstance(check(signed(command=text, round_id=None)), Admitted)


def test_a_void_by_number_must_name_a_round_but_one_by_id_need_not():
    assert check(signed(command="void 3", round_id=None)).why.code == "void_names_no_round"
    assert isinstance(check(signed(command="void 3", incident=None)), Admitted)
    by_id = signed(command="void table-1.5f0c.1.3", round_id=None, incident=None)
    assert isinstance(check(by_id), Admitted)


def test_a_refused_repeat_does_not_claim_that_the_command_never_acted():
    gate, payload = Gate("table-1", [MANAGER]), signed()
    answers = [gate.check(payload, False) for _ in range(5 * COMMAND_BURST)]
    too_many = next(answer for answer in answers if type(answer) is TurnedAway)
    assert "may have acted: send the same message again" in str(too_many.why)
    assert "may have acted: look at the table" in str(check(signed(expires=in_seconds(-1))).why)


def test_only_resend_needs_no_key():
    def ask(text):
        return check(json.dumps({"id": "a", "table": "table-1", "command": text}).encode())

    assert ask("RESEND  000000000003 9") == Resend("a", 3, 9, None)
    for text in ("resend", "resend 0 4", "resend 9 3", "resend 1 " + "9" * 13, "resend ١ ٢"):  # noqa: RUF001
        assert ask(text).why.code == "resend_usage"


def test_a_flood_with_one_key_or_none_does_not_lock_out_another():
    gate = Gate("table-1", [VIDEO, MANAGER])
    video, forged = signed(VIDEO), signed(Key("other", True, b"o"))
    answers = [gate.check(payload, False) for payload in [video, forged] * 5 * COMMAND_BURST]
    assert "too_many_commands" in [each.why.code for each in answers if type(each) is TurnedAway]
    assert isinstance(gate.check(signed(), False), Admitted)


@given(st.binary(max_size=100) | st.sampled_from([b"[" * 2000, b'{"id":"a","table":"\xff"}']))
def test_arbitrary_bytes_are_turned_away(payload):
    assert isinstance(check(payload), TurnedAway)


@given(st.sampled_from(Command.__struct_fields__), st.text() | st.integers() | st.lists(st.none()))
def test_no_value_in_a_field_raises_or_changes_what_is_done(name, value):
    answer = check(json.dumps(json.loads(signed()) | {name: value}).encode())
    assert isinstance(answer, TurnedAway) or answer == check(signed())
