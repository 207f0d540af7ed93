import pytest

from tests.support.stub_table import StubTable


@pytest.fixture
def table():
    return StubTable()
