import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

# NumPy's idle threads spin, which costs each of the many processes a tenth of a second.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's rounds, roads and captures, which we do not ship."""
    folder = os.environ.get("REFERENCE_DATA")
    if not folder:
        pytest.skip("REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps keys, managers and journals out of the real user's folders."""
    home = tmp_path_factory.mktemp("home")
    for name in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    for name in ("COMMAND_KEY", "MQTT_PASSWORD"):
        monkeypatch.delenv(f"TABLE_CONTROLLER_{name}", raising=False)


@pytest.fixture
def broker(tmp_path):
    from tests.support.broker import Mosquitto

    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def heard(broker):
    """Everything that is published on `broker`."""
    from tests.support.broker import Subscriber

    with Subscriber(broker.url) as subscriber:
        yield subscriber


@pytest.fixture
def table():
    from tests.support.stub_table import StubTable

    return StubTable()


@pytest.fixture
def casino(tmp_path, monkeypatch):
    """Whatever a test does, the ledger must pass its audit afterwards."""
    from tests.support.casino import Casino

    with Casino(tmp_path, monkeypatch) as casino:
        yield casino.restart()
        assert casino.faults() == []


@pytest.fixture(scope="module")
def browser():
    from tests.support.screens import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session", autouse=True)
def gibberish(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("gibberish"):
            from tests.support.gibberish import scramble_catalogue

            scramble_catalogue(patch)
        yield


def pytest_addoption(parser):
    parser.addoption("--gibberish", action="store_true", help="see tests/support/gibberish.py")


def pytest_runtest_setup(item):
    if item.config.getoption("gibberish") and item.get_closest_marker("wording"):
        pytest.skip("it asserts wording")


def pytest_sessionstart():
    gc.set_threshold(50_000)  # the default of 700 scans so large a heap too often
    # A shell's background job ignores Ctrl-C, and so would the processes that tests stop with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
