import pytest

from tests.support.casino import Casino


@pytest.fixture
def casino(tmp_path, monkeypatch):
    """Whatever a test does, the ledger must pass its audit afterwards."""
    with Casino(tmp_path, monkeypatch) as casino:
        yield casino.restart()
        assert casino.faults() == []
