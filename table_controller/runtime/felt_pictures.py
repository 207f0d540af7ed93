"""Stores and publishes a felt camera's pictures, on its own thread so that no scan waits."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Thread

from table_controller.contract import events
from table_controller.contract.events import Event
from table_controller.journal.picture_store import Pictures
from table_controller.mqtt.picture_relay import publish_picture
from table_controller.mqtt.transport.endpoint import endpoint_for
from table_controller.mqtt.transport.failures import BrokerError
from table_controller.settings.model import Settings

log = logging.getLogger(__name__)

MAX_WAITING = 50
TIDY_SECONDS = 1.0


class FeltPictures:
    def __init__(self, settings: Settings, broker_url: str, data_dir: Path) -> None:
        self._open = partial(
            Pictures, data_dir, settings.pictures.days, settings.pictures.megabytes
        )
        address = endpoint_for(settings, broker_url), settings.mqtt.prefix, settings.table.id
        self._publish = partial(publish_picture, *address)
        self._jobs: Queue[Callable[[], object] | None] = Queue(MAX_WAITING)
        self._thread = Thread(target=self._run, name="pictures", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._post(None)
        self._thread.join(2)

    def follow(self, told: Sequence[Event], felt: bytes) -> None:
        """Stores `felt`, the latest picture, when a witness reports or a round ends."""
        for event in told:
            match event.data:
                case events.WitnessReported() | events.RoundCancelled() | events.RoundResult():
                    self._post(lambda: self._pictures.keep(felt))
                case events.IncidentOpened(kind="witness_disagrees", incident=incident):
                    self._post(partial(self._publish, incident, felt))

    def _post(self, job: Callable[[], object] | None) -> None:
        try:
            self._jobs.put_nowait(job)
        except Full:
            log.warning("A picture of the felt was not kept, since the disk is too slow.")

    def _run(self) -> None:
        self._pictures = self._open()
        while True:
            try:
                if (job := self._jobs.get(timeout=TIDY_SECONDS)) is None:
                    return
                job()
            except Empty:
                with suppress(OSError):
                    self._pictures.make_room()
            except BrokerError as error:
                log.warning("The floor monitor gets no picture of the felt: %s", error)
