import json
import subprocess
import sys
import threading
from itertools import islice, product

import pytest

from table_controller.client import consumer as consumer_module
from table_controller.client.consumer import Consumer
from table_controller.errors import InputError
from tests.support.broker import PATIENCE, Cable, Subscriber, wait_until
from tests.support.stub_table import StubTable, event_of


def take(consumer, count):
    return [int(event["sequence"]) for event in islice(consumer.events(PATIENCE), count)]


def receive(consumer, topic):
    while (message := consumer.receive(PATIENCE)).topic != topic:
        pass
    return message


def test_events_come_as_plain_dicts(broker, table):
    with Consumer(broker.url) as consumer, table.linked(broker.url):
        table.emit(2)
        assert list(islice(consumer, 2)) == [event_of(1), event_of(2)]


def test_what_was_published_while_it_was_away_is_fetched(broker, table):
    with Cable(broker.port) as cable, Consumer(cable.url) as consumer, table.linked(broker.url):
        table.emit(2)
        assert take(consumer, 2) == [1, 2]
        cable.cut()
        assert receive(consumer, "broker").body["connected"] is False
        table.emit(450)
        wait_until(lambda: table.mark == 452)
        cable.mend()
        assert take(consumer, 450) == list(range(3, 453))


def test_it_goes_on_from_the_positions_of_an_earlier_one(broker, table):
    with table.linked(broker.url):
        with Consumer(broker.url, from_start=True) as first:
            table.emit(10)
            assert take(first, 4) == [1, 2, 3, 4]
        assert first.positions == {"table-1": ("one", 4)}
        with Consumer(broker.url, positions=first.positions) as second:
            assert take(second, 6) == [5, 6, 7, 8, 9, 10]


def test_a_table_that_was_only_joined_has_a_position_too(broker, heard, table):
    table.emit(7)
    with table.linked(broker.url):
        heard.wait_for("state")
        with Consumer(broker.url) as consumer:
            receive(consumer, "state")
    assert consumer.positions == {"table-1": ("one", 7)}


def test_a_slow_reader_loses_nothing_and_memory_stays_bounded(broker, table, monkeypatch):
    monkeypatch.setattr(consumer_module, "MAX_UNREAD", 100)
    with Consumer(broker.url, from_start=True) as consumer, table.linked(broker.url):
        table.emit(400)
        wait_until(lambda: ("table-1", "state") in consumer._overflow)
        assert len(consumer._unread) == 100
        assert take(consumer, 400) == list(range(1, 401))


def test_it_gets_the_retained_documents_of_five_hundred_tables(broker):
    documents = {"state": {"stream": "s", "sequence": "0" * 12}, "roads": {}}
    documents["status"] = {"status": "online"}
    with Subscriber(broker.url, "nothing") as tables:
        for number, (topic, body) in product(range(500), documents.items()):
            tables.client.publish(f"studio/v1/t{number}/{topic}", json.dumps(body), 1, True)
        tables.publish("end", "")
    with Consumer(broker.url) as consumer:
        messages = [consumer.receive(PATIENCE) or pytest.fail(f"only {n}") for n in range(1501)]
    assert len({message[:2] for message in messages}) == 1501


def test_only_the_tables_asked_for_are_followed(broker, table):
    other = StubTable(table="table-2")
    with Consumer(broker.url, tables=["table-2"]) as consumer, table.linked(broker.url):
        table.emit()
        wait_until(lambda: table.mark)
        with other.linked(broker.url):
            other.emit()
            assert receive(consumer, "events").table == "table-2"


def test_one_tables_rubbish_is_logged_and_disturbs_no_other(broker, heard, table, caplog):
    with Consumer(broker.url) as consumer, table.linked(broker.url):
        heard.publish("studio/v1/bad/events", b"\xff")
        heard.publish("studio/v1/not a table/events", event_of(1))
        table.emit()
        assert next(consumer.events(PATIENCE)) == event_of(1)
    assert [record.message[:34] for record in caplog.records] == [
        "bad: a message on events was left "
    ]


def test_an_absent_broker_is_an_error_unless_one_is_willing_to_wait(broker, table):
    broker.stop()
    with pytest.raises(ConnectionError, match="no broker answers"), Consumer(broker.url):
        pass
    with Consumer(broker.url, require_broker=False, from_start=True) as consumer:
        assert consumer.receive(PATIENCE).body["connected"] is False
        broker.start()
        with table.linked(broker.url):
            table.emit()
            assert take(consumer, 1) == [1]


def test_iteration_times_out_and_ends_when_another_thread_closes_it(broker):
    with Consumer(broker.url) as consumer:
        with pytest.raises(TimeoutError):
            next(consumer.events(timeout=0.01))
        threading.Timer(0.01, consumer.close).start()
        assert list(consumer) == []


def test_a_bug_is_raised_and_logged_and_not_taken_for_a_lost_broker(broker, monkeypatch, caplog):
    monkeypatch.setattr(consumer_module.Follower, "requests", lambda *_: 1 / 0)
    with Consumer(broker.url) as consumer, pytest.raises(RuntimeError, match="ZeroDivisionError"):
        list(consumer)
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


@pytest.mark.parametrize("part", ["connect", "Waker"])
def test_a_bug_at_the_start_is_raised_as_itself(broker, monkeypatch, part):
    monkeypatch.setattr(consumer_module, part, lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError), Consumer(broker.url, require_broker=False):
        pass


@pytest.mark.parametrize("options", [{"prefix": "a/#"}, {"tables": ["a/b"]}, {"password": "x"}])
def test_bad_arguments_are_refused_before_it_connects(broker, options):
    with pytest.raises(InputError):
        Consumer(broker.url, **options)


def test_importing_it_loads_nothing_heavy():
    code = "import sys, table_controller.client.consumer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "amqtt", "rich", "drivers", "sqlite3"} & set(loaded)
