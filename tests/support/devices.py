"""A real driver on a simulated device's port."""

import queue
import time
from contextlib import closing, contextmanager

from drivers.readings import Connected, Stall
from drivers.registry import open_device
from simulators.devices.registry import serve
from tests.support.parsers import config_for

PATIENCE_SECONDS = 30


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def driven(driver, port, **settings):
    """Yields the device and a function that waits for its next reading.

    Stalls are left out: these tests scan faster than a hand, on a machine that may be busy.
    """
    readings = queue.Queue()

    def post(reading):
        if not isinstance(reading, Stall):
            readings.put(reading)

    device = open_device(config_for(driver, port=port, **settings), post)
    device.start()
    try:
        yield device, lambda: readings.get(timeout=PATIENCE_SECONDS)
    finally:
        device.stop()


@contextmanager
def connected(driver, settings=None, **options):
    """Yields the simulated device too, once the driver is reading it."""
    with (
        closing(serve(driver, **options)) as simulated,
        driven(driver, simulated.port, **settings or {}) as (device, next_reading),
    ):
        assert next_reading() == Connected()
        yield simulated, device, next_reading
