import pytest

from tests.support.broker import Mosquitto, Subscriber
from tests.support.stub_table import StubTable


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def heard(broker):
    with Subscriber(broker.url) as subscriber:
        yield subscriber


@pytest.fixture
def table():
    return StubTable()
