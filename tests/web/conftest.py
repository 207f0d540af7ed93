from contextlib import ExitStack

import pytest

from tests.support.pages import Studio


@pytest.fixture
def studio(tmp_path, browser):
    with ExitStack() as stack:
        studio = Studio(stack, tmp_path, browser)
        yield studio
    assert studio.errors == []
