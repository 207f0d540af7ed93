"""Tells the manager of trouble, even with no screen open."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from table_controller.floor.alerts.news import Watch
from table_controller.floor.alerts.service import Service
from table_controller.floor.board import Board
from table_controller.settings.alerts import AlertsSettings
from table_controller.words import Phrase

LOOK_SECONDS = 0.25

log = logging.getLogger(__name__)


@contextmanager
def alerting(
    board: Board, settings: AlertsSettings, show: Callable[[list[Phrase]], None]
) -> Iterator[None]:
    """`show` is handed what is wrong with the sending itself, whenever that changes."""
    services = [Service(url, number) for number, url in enumerate(settings.urls, 1)]
    watch, stopping = Watch(board, settings.after_seconds), threading.Event()

    def keep_watch() -> None:
        shown: list[Phrase] = []
        while services and not stopping.wait(LOOK_SECONDS):
            if news := watch.news(time.monotonic()):
                for service in services:
                    service.post(news)
            trouble = [each for service in services if (each := service.trouble())]
            if trouble != shown:
                log.warning(
                    "%s", " ".join(map(str, trouble)) or "Alerts are getting through again."
                )
                show(shown := trouble)

    watcher = threading.Thread(target=keep_watch, name="alerts", daemon=True)
    for service in services:
        service.start()
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for service in services:
            service.stop()
