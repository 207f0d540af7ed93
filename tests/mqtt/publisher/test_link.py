import json
import signal
import sqlite3
import threading

import paho.mqtt.client as paho
import pytest

from table_controller.mqtt.publisher import publishing
from table_controller.mqtt.transport import connection
from table_controller.words import phrase
from tests.support.broker import Cable, Mosquitto, Subscriber, wait_until
from tests.support.stub_table import StubTable, event_of


def numbers(events):
    return [int(event["sequence"]) for event in events]


def test_events_go_out_byte_for_byte_and_before_the_state_that_counts_them(broker, heard, table):
    with table.linked(broker.url):
        heard.wait_for("status", status="online")
        for _ in range(50):
            table.emit(3)
        heard.wait_for("state", sequence="000000000150")
    events = [m.payload for m in heard.messages if m.topic == "studio/v1/table-1/events"]
    assert events == table.events
    assert table.mark == 150
    seen = 0
    for message in heard.messages:
        seen += message.topic.endswith("/events")
        if message.topic.endswith("/state"):
            assert int(message.payload.split(b'"sequence": "')[1][:12]) <= seen


def test_documents_are_retained_and_events_are_not(broker, heard, table):
    table.emit(2)
    with table.linked(broker.url, mqtt__prefix="casino/a/"):
        heard.wait_for("state", sequence="000000000002")
        with Subscriber(broker.url) as late:
            late.publish("end", "{}")
            wait_until(lambda: late.bodies("end"))
    retained = {message.topic for message in late.messages if message.retained}
    assert retained == {f"casino/a/table-1/{name}" for name in ("state", "roads", "status")}
    assert late.bodies("status")[0] == {"status": "online"}


def test_unchanged_roads_are_published_once(broker, heard, table):
    with table.linked(broker.url):
        for count in range(1, 4):
            table.emit()
            heard.wait_for("state", sequence=f"{count:012}")
    assert len(heard.bodies("roads")) == 1


def test_a_clean_stop_sends_the_last_events_and_then_offline(broker, heard, table):
    with table.linked(broker.url):
        wait_until(lambda: table.connected)
        table.emit(300)
    heard.wait_for("status", status="offline")
    assert numbers(heard.events()) == list(range(1, 301))
    assert heard.latest("state")["sequence"] == "000000000300"
    assert heard.messages[-1].topic.endswith("/status")


def test_a_cut_cable_leaves_the_will_and_events_follow_in_order_later(broker, heard, table):
    with Cable(broker.port) as cable, table.linked(cable.url):
        table.emit(5)
        wait_until(lambda: table.mark == 5)
        cable.cut()
        assert heard.wait_for("status", status="lost") == {"status": "lost"}
        wait_until(lambda: not table.connected)
        table.emit(500)
        cable.mend()
        for _ in range(100):  # live play joins the backlog's end
            table.emit()
        heard.wait_for("state", sequence="000000000605")
        assert table.connected
    assert numbers(heard.events()) == list(range(1, 606))


def test_a_silent_connection_is_given_up_and_its_will_does_not_outlive_it(broker, heard, table):
    with Cable(broker.port) as cable, table.linked(cable.url, mqtt__keepalive_seconds=2):
        heard.wait_for("state")
        cable.go_silent()
        cable.mend()
        table.emit(3)
        heard.wait_for("state", sequence="000000000003")
        assert [up for up, _ in table.connections] == [True, False, True]
        assert "already connected, closing old connection" in broker.log or "timeout" in broker.log
        assert heard.latest("status") == {"status": "online"}
    assert numbers(heard.events()) == [1, 2, 3]


def test_the_table_is_never_made_to_wait_for_a_frozen_broker(broker, heard, table):
    with table.linked(broker.url):
        heard.wait_for("state")
        broker.process.send_signal(signal.SIGSTOP)
        for _ in range(1000):
            table.emit()
        assert table.mark == 0
        broker.process.send_signal(signal.SIGCONT)
        heard.wait_for("state", sequence="000000001000")
    assert sorted(set(numbers(heard.events()))) == list(range(1, 1001))


def test_a_broker_that_comes_late_or_again_gets_the_retained_documents(broker, table):
    broker.stop()
    table.emit(2)
    with table.linked(broker.url):
        wait_until(lambda: table.connections)
        assert "no broker answers at" in table.connections[0][1]
        for _ in range(2):
            broker.start()
            with Subscriber(broker.url) as heard:
                heard.wait_for("state", sequence="000000000002")
                heard.wait_for("roads", shoe=1)
                heard.wait_for("status", status="online")
            broker.stop()


def test_delivery_goes_on_from_the_journals_mark(broker, heard, table):
    table.emit(10)
    table.mark = 7
    with table.linked(broker.url):
        heard.wait_for("state")
    assert numbers(heard.events()) == [8, 9, 10]


def test_events_archived_before_delivery_do_not_block_the_rest(broker, heard, table):
    table.emit(10)
    table.archived = 6
    with table.linked(broker.url):
        heard.wait_for("state")
    assert (numbers(heard.events()), table.mark) == ([7, 8, 9, 10], 10)


def test_a_backlog_that_is_wholly_archived_does_not_block_live_play(broker, heard, table):
    table.emit(10)
    table.archived = 10
    with table.linked(broker.url):
        heard.wait_for("state", sequence="000000000010")
        table.emit()
        heard.wait_for("state", sequence="000000000011")
    assert numbers(heard.events()) == [11]


def test_a_fault_shows_on_status_until_it_is_over(broker, heard, table):
    with table.linked(broker.url):
        table.emit(0, fault=phrase("status.as_given", text="the disk is full"))
        heard.wait_for("status", status="online", fault="the disk is full")
        table.emit(0, warning=phrase("status.as_given", text="the clock is off"))
        heard.wait_for("status", status="online", warning="the clock is off")
        table.emit(0)
        wait_until(lambda: heard.latest("status") == {"status": "online"})


def test_a_journal_that_cannot_be_read_is_reported_and_tried_again(broker, heard, table):
    def broken(*_):
        raise sqlite3.OperationalError("disk I/O error")

    table.emit(2)
    table.events_after = broken
    with table.linked(broker.url):
        wait_until(lambda: (False, "cannot publish: disk I/O error") in table.connections)
        del table.events_after
        heard.wait_for("state")
    assert numbers(heard.events()) == [1, 2]


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (connection, "Answered"),
        (connection.Connection, "_exchange"),
        (publishing.Publisher, "answered"),
    ],
    ids=["callback", "connection", "publisher"],
)
def test_a_bug_is_logged_as_one_and_the_table_learns_that_it_has_no_link(
    broker, heard, table, monkeypatch, caplog, owner, name
):
    def buggy(*_, **__):
        raise KeyError(card)

    card, fault = "7H", (False, "a fault in the controller (KeyError)")
    table.emit(2)
    monkeypatch.setattr(owner, name, buggy)
    with table.linked(broker.url):
        wait_until(lambda: fault in table.connections)
        monkeypatch.undo()
        wait_until(lambda: table.connected and table.mark == 2)
    assert {each for each in table.connections if not each[0]} == {fault}
    assert caplog.text.count("in buggy") == 1
    assert card not in caplog.text


def test_refused_events_stay_undelivered_until_the_acl_is_mended(tmp_path, table, monkeypatch):
    monkeypatch.setattr(publishing, "RETRY_REFUSED_SECONDS", 0.05)
    acl = tmp_path / "acl"
    acl.write_text("topic read #\ntopic write +/+/+/status\ntopic write +/+/+/state\n")
    with (
        Mosquitto(tmp_path, f"{Mosquitto.OPEN}acl_file {acl}\n") as broker,
        Subscriber(broker.url) as heard,
    ):
        table.emit(30)
        with table.linked(broker.url):
            fault = wait_until(lambda: (heard.latest("status") or {}).get("fault"))
            assert "refused to let us publish to studio/v1/table-1/events" in fault
            assert (table.connected, table.mark) == (False, 0)
            assert "ACL" in table.connections[-1][1]
            acl.write_text("topic readwrite #\n")
            broker.process.send_signal(signal.SIGHUP)
            heard.wait_for("state", sequence="000000000030")
            wait_until(lambda: table.connected and table.mark == 30)
            wait_until(lambda: heard.latest("status") == {"status": "online"})
    assert set(numbers(heard.events())) == set(range(1, 31))


def test_hurried_events_go_out_once_and_their_state_follows(broker, heard, table):
    with table.linked(broker.url) as link:
        heard.wait_for("state")
        link.publish_at_once([json.dumps(event_of(1)).encode()], 1)
        wait_until(lambda: table.mark == 1)
        table.emit()
        heard.wait_for("state", sequence="000000000001")
    assert numbers(heard.events()) == [1]


def test_two_controllers_with_one_table_id_are_told_so(broker, table):
    with table.linked(broker.url), StubTable(stream="two").linked(broker.url):
        wait_until(lambda: any("second controller" in text for _, text in table.connections))


def test_stopping_leaves_no_thread_behind(broker, table):
    with table.linked(broker.url):
        wait_until(lambda: table.connected)
    assert "mqtt-link" not in [thread.name for thread in threading.enumerate()]


def test_events_and_only_events_carry_the_content_type_of_cloudevents(broker, table):
    types = {}

    def note(client):
        client.on_message = lambda _, __, message: types.update(
            {message.topic.rpartition("/")[2]: getattr(message.properties, "ContentType", None)}
        )

    resend = {"id": "a", "table": "table-1", "command": "resend 1 1"}
    table.emit()
    with (
        Subscriber(broker.url, protocol=paho.MQTTv5, prepare=note) as other,
        table.linked(broker.url),
    ):
        wait_until(lambda: "state" in types)
        other.publish("studio/v1/table-1/commands", resend)
        wait_until(lambda: "resent" in types)
    assert {name: kind for name, kind in types.items() if kind} == dict.fromkeys(
        ("events", "resent"), "application/cloudevents+json"
    )
