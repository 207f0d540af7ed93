from concurrent.futures import ThreadPoolExecutor

import pytest

from table_controller.client import sender
from table_controller.client.sender import default_table, send_command
from table_controller.contract.requests import Reply
from table_controller.errors import InputError
from table_controller.mqtt.keys import KEY_VARIABLE
from table_controller.words import refusal
from tests.support.broker import wait_until
from tests.support.stub_table import settings_of


@pytest.fixture
def send(broker):
    settings = settings_of(mqtt__url=broker.url)
    return lambda text, table="table-1", **options: send_command(
        settings, table, text, **{"sender": "ana"} | options
    )


@pytest.fixture
def live(broker, heard, table):
    table.moment = {"round_id": "r7", "incident": {"incident": "i2"}}
    table.emit()
    with table.linked(broker.url):
        heard.wait_for("state")
        yield table


def test_a_command_means_the_round_and_incident_that_the_table_shows(send, live):
    assert send("Enter 10h") == Reply(True)
    assert live.requests[0][:5] == ("enter TH", "ana (key local)", True, "r7", "i2")


def test_a_given_round_or_incident_is_not_overridden(send, live):
    send("cancel", round_id="r6")
    send("resume", incident="i1")
    assert [request[3:5] for request in live.requests] == [("r6", None), (None, "i1")]


def test_a_command_that_suits_any_round_names_none(send, live):
    send("video-lost")
    send("void table-1.5f0c.1.3")
    assert [request[3:5] for request in live.requests] == [(None, None)] * 2


def test_a_command_about_the_shoe_in_play_is_tied_to_the_round_shown(send, live):
    for text in ("void 3", "end-shoe", "cut", "dropped 2"):
        send(text)
    send("void 3", incident="i1")
    send("void 3", round_id="r6")
    assert [request.round_id for request in live.requests] == ["r7"] * 5 + ["r6"]
    assert live.requests[4].incident == "i1"


def test_with_no_round_there_is_nothing_to_cancel(send, live, heard):
    live.moment = {"round_id": None, "incident": None}
    live.emit()
    heard.wait_for("state", round_id=None)
    assert "no round in play" in send("cancel").reason
    assert "the round's id" in send("void 3").reason
    assert live.requests == []


def test_the_table_must_be_named_unless_the_broker_is_on_this_pc():
    assert default_table(settings_of()) == "table-1"
    assert default_table(settings_of(mqtt__url="mqtt://studio.test", table__id="t7")) == "t7"
    with pytest.raises(InputError, match="--table"):
        default_table(settings_of(mqtt__url="mqtt://studio.test"))


def test_a_refusals_code_and_facts_are_passed_on(send, live, heard):
    live.reply, refused = None, Reply(False, "not now", "a_code", {"round": 3})
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(send, "pause")
        wait_until(lambda: heard.bodies("commands"))
        command = heard.latest("commands")
        heard.publish("studio/v1/table-1/replies", {"id": command["id"], **refused._asdict()})
        assert sent.result() == refused


def test_a_wrong_key_is_refused(send, live):
    assert "signature" in send("pause", key=b"another").reason


def test_an_unanswered_command_is_repeated_under_one_id_and_then_reported(send, live, monkeypatch):
    monkeypatch.setattr(sender, "REPEAT_SECONDS", 0.02)
    live.reply = None
    with pytest.raises(InputError, match="It may have acted"):
        send("pause", timeout=1)
    wait_until(lambda: len(live.requests) > 1)
    assert len({request.id for request in live.requests}) == 1


def test_nothing_is_sent_to_a_table_that_is_unknown_or_offline(send, broker, heard, table):
    with table.linked(broker.url):
        heard.wait_for("state")
    with pytest.raises(InputError, match="table-1 is offline") as refused:
        send("pause")
    assert refused.value.args == (refusal("not_sent_offline", table="table-1"),)
    with pytest.raises(InputError, match="knows no table table-9"):
        send("pause", "table-9", timeout=0.1)
    assert heard.bodies("commands") == []


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("cancle", {}, "Did you mean cancel"),
        ("resend 3", {}, "resend FROM TO"),
        ("pause", {"table": "a/#"}, "a table's id"),
        ("pause", {"key": b"k", "sender": "a\nb"}, "sender's name"),
        ("cancel", {"key": b"k", "round_id": "r" * 201}, "at most 200"),
        ("pause", {}, KEY_VARIABLE),
    ],
)
def test_bad_requests_name_their_cause(send, text, options, message):
    with pytest.raises(InputError, match=message):
        send(text, **options)
