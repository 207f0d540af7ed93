"""Several brokers in one URL."""

import socket

import pytest

from table_controller.mqtt.transport import connecting
from table_controller.mqtt.transport.connecting import connect
from table_controller.mqtt.transport.endpoint import make_endpoint
from table_controller.mqtt.transport.failures import BrokerError
from tests.support.broker import Cable, Mosquitto, wait_until


@pytest.fixture
def second(tmp_path):
    with Mosquitto(tmp_path / "second") as broker:
        yield broker


def endpoint_of(*brokers, keepalive=5):
    return make_endpoint(",".join(broker.url for broker in brokers), {}, keepalive)


def url_in_use(endpoint, with_will=False):
    connection = connect(endpoint)
    connection.close(with_will=with_will)
    return str(connection.endpoint)


def poll_until_lost(connection):
    with pytest.raises(BrokerError) as error:
        wait_until(lambda: connection.poll(0.1) is None)
    return str(error.value)


def test_it_stays_with_the_broker_that_worked(broker, second):
    endpoint = endpoint_of(broker, second)
    assert url_in_use(endpoint) == url_in_use(endpoint) == broker.url
    broker.stop()
    assert url_in_use(endpoint) == second.url
    broker.start()
    assert url_in_use(endpoint, with_will=True) == url_in_use(endpoint) == second.url


def test_a_broker_whose_connection_was_lost_is_tried_last(broker, second):
    endpoint = endpoint_of(broker, second)
    with connect(endpoint) as connection:
        broker.stop()
        assert "was lost" in poll_until_lost(connection)
    broker.start()
    assert url_in_use(endpoint) == second.url
    second.stop()
    assert url_in_use(endpoint) == broker.url


def test_an_idle_client_hears_from_its_broker_and_leaves_it_when_it_falls_silent(broker, second):
    with Cable(broker.port) as cable:
        endpoint = endpoint_of(cable, second, keepalive=1)
        with connect(endpoint) as connection:
            at_login = connection.heard_at
            wait_until(lambda: not connection.poll(0.05) and connection.heard_at > at_login)
            cable.go_silent()
            last_heard = connection.heard_at
            assert cable.url in poll_until_lost(connection)
            assert connection.heard_at == last_heard
        assert url_in_use(endpoint) == second.url


def test_a_reader_that_is_behind_does_not_say_that_its_broker_has_stopped(broker, monkeypatch):
    with connect(endpoint_of(broker), ["news"]) as reader, connect(endpoint_of(broker)) as table:
        for _ in range(500):
            table.publish("news", b"x")
        wait_until(lambda: not table.poll(0.01) and not table.unanswered)
        reader.publish("question", b"")
        monkeypatch.setattr(reader, "_answer_due", 0)
        assert "this PC is overloaded" in poll_until_lost(reader)


def test_a_broker_that_never_answers_is_tried_once_before_the_next(broker, monkeypatch):
    monkeypatch.setattr(connecting, "_HASTY_LOGIN_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"mqtt://127.0.0.1:{silent.getsockname()[1]},{broker.url}"
        assert url_in_use(make_endpoint(url, {})) == broker.url
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_when_all_fail_each_is_named_in_the_same_words_every_time(broker, second):
    broker.stop()
    second.stop()
    messages = set()
    for brokers in ((broker, second), (second, broker)):
        with pytest.raises(BrokerError) as error:
            connect(endpoint_of(*brokers))
        messages.add(str(error.value))
    [message] = messages
    assert broker.url in message
    assert second.url in message
    assert message.count("Check that it runs") == 1
