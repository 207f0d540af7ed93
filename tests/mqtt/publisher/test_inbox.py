import time

import pytest

from table_controller.contract.requests import Reply
from table_controller.contract.times import format_time
from table_controller.mqtt.keys import KEY_VARIABLE
from table_controller.mqtt.publisher import inbox
from table_controller.mqtt.signing import Command, sign
from table_controller.words import refusal
from tests.support.broker import wait_until

KEY = "a key of a decent length"
COMMANDS = "studio/v1/table-1/commands"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)


@pytest.fixture
def ask(broker, heard, table):
    def ask(payload, id, retain=False):
        heard.publish(COMMANDS, payload, retain)
        return wait_until(lambda: [r for r in heard.bodies("replies") if r["id"] == id])[0]

    with table.linked(broker.url):
        heard.wait_for("status", status="online")
        yield ask


def signed(id, text="pause"):
    expires = format_time(int(time.time() + 120) * 1000)
    command = Command(id=id, table="table-1", sender="ana", command=text, expires=expires)
    return sign(command, KEY.encode())


def resend(id, first, last, **more):
    return {"id": id, "table": "table-1", "command": f"resend {first} {last}", **more}


def test_the_tables_answer_is_published_under_the_senders_id(ask, table):
    assert ask(signed("a"), "a") == {"id": "a", "accepted": True, "reason": None}
    table.reply = Reply.refusing(refusal("as_given", text="bets are open"))
    assert ask(signed("b"), "b") == {
        "id": "b",
        "accepted": False,
        "reason": "bets are open",
        "code": "as_given",
        "args": {"text": "bets are open"},
    }
    assert [request.by for request in table.requests] == ["ana (key environment)"] * 2


def test_a_busy_table_does_not_claim_that_a_repeat_never_acted(ask, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_PENDING", 0)
    assert "busy. If this is a repeat, an earlier copy may" in ask(signed("a"), "a")["reason"]


def test_a_retained_command_changes_nothing_when_it_is_published(ask, table):
    assert ask(signed("a"), "a", retain=True)["code"] == "command_retained"
    assert table.requests == []


def test_a_retained_command_changes_nothing_when_the_table_connects(broker, heard, table):
    heard.publish(COMMANDS, signed("a"), retain=True)
    with table.linked(broker.url):
        heard.wait_for("replies", id="a", accepted=False)
    assert table.requests == []
    assert "retained" in table.notices[0]


def test_a_flood_of_rubbish_is_counted_and_a_good_command_still_gets_through(broker, heard, table):
    with table.linked(broker.url):
        heard.wait_for("status", status="online")
        for _ in range(300):
            heard.client.publish(COMMANDS, b"enter 7H " + KEY.encode(), qos=1)
        heard.publish(COMMANDS, b"x" * 1_000_000)
        heard.publish(COMMANDS, signed("a"))
        heard.wait_for("replies", id="a", accepted=True)
    assert len(table.notices) < 30
    assert "more notices came too fast" in table.notices[-1]
    assert not any("7H" in notice or KEY in notice for notice in table.notices)


def test_resend_publishes_the_same_bytes_on_its_own_topic(ask, heard, table):
    table.emit(20)
    assert ask(resend("a", 18, 5000), "a")["accepted"]
    wait_until(lambda: len(heard.bodies("resent")) == 3)
    assert [m.payload for m in heard.messages if m.topic.endswith("/resent")] == table.events[17:]
    assert table.requests == []


def test_resend_says_why_it_cannot_serve(ask, table):
    table.emit(1200)
    table.archived = 10
    assert ask(resend("a", 11, 1200), "a")["args"] == {"most": 1000}
    assert ask(resend("b", 1201, 1202), "b")["args"] == {"last": 1200}
    assert ask(resend("c", 11, 12, stream="old"), "c")["code"] == "resend_other_stream"
    assert ask(resend("d", 5, 12), "d")["oldest"] == 11


def test_live_events_overtake_a_long_resend(broker, heard, table):
    table.emit(1000)
    table.mark = 1000
    with table.linked(broker.url):
        heard.wait_for("state")
        began = time.monotonic()
        heard.publish(COMMANDS, resend("a", 1, 1000))
        wait_until(lambda: heard.bodies("resent"))
        resent_before = len(heard.bodies("resent"))
        table.emit()
        wait_until(lambda: len(heard.bodies("resent")) == 1000 and heard.events())
    assert time.monotonic() - began >= 0.9  # at most 1,000 a second, after the first 100
    topics = [m.topic.rpartition("/")[2] for m in heard.messages]
    assert topics[: topics.index("events")].count("resent") < resent_before + 700
