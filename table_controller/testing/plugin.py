"""The pytest plugin. Its imports are lazy, so it costs nothing until a test uses a fixture."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from table_controller import LiveTable, Replayed


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "table_settings(mapping): settings for `live_table` and `replay_log`"
    )


@pytest.fixture
def replay_log(request: pytest.FixtureRequest) -> "Callable[..., Replayed]":
    """`table_controller.replay`, with paths relative to the test's own folder."""
    from table_controller import replay

    def replay_beside_test(
        log: str | os.PathLike[str] | Iterable[str],
        settings: Mapping[str, object] | None = None,
        *,
        keep_going: bool = False,
    ) -> "Replayed":
        if isinstance(log, str | os.PathLike) and (request.path.parent / log).exists():
            log = request.path.parent / log
        return replay(log, {**_marked_settings(request), **(settings or {})}, keep_going=keep_going)

    return replay_beside_test


@pytest.fixture
def live_table(request: pytest.FixtureRequest) -> "Iterator[LiveTable]":
    """A table on a loopback broker of its own, which plays what the test asks for."""
    from table_controller import InputError, LiveTable

    try:
        table = LiveTable(_marked_settings(request))
    except InputError as error:
        raise pytest.fail.Exception(f"table_settings: {error}", pytrace=False) from None
    with table:
        yield table


def _marked_settings(request: pytest.FixtureRequest) -> dict[str, object]:
    nearest_last = reversed(list(request.node.iter_markers("table_settings")))
    return {key: value for marker in nearest_last for key, value in marker.args[0].items()}
