"""The table's devices, opened for a set-up command instead of for play."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import Empty, SimpleQueue
from time import monotonic

from drivers.device import DeviceConfig, SetupError
from drivers.readings import Reading, Stall
from drivers.registry import open_device
from table_controller.errors import InputError
from table_controller.scanlog.readings import device_config
from table_controller.settings.model import Settings
from table_controller.text import suggestion

NO_DEVICE = "Give --port, or set devices.NAME.port in the settings."


def device_configs(settings: Settings, payloads: tuple[str, ...]) -> dict[str, DeviceConfig]:
    return {name: device_config(device, payloads) for name, device in settings.devices.items()}


def choose(configs: Mapping[str, DeviceConfig], name: str | None) -> str:
    """The device that `--device` names, or the only one."""
    if not configs:
        raise InputError(f"there is no device to read. {NO_DEVICE}")
    if name is None and len(configs) > 1:
        raise InputError(f"say which device with --device: {', '.join(configs)}")
    if name is not None and name not in configs:
        raise InputError(f"--device: the settings have no {name}.{suggestion(name, configs)}")
    return name or next(iter(configs))


class Inbox:
    """The readings of several devices, in the order they came."""

    def __init__(self) -> None:
        self._readings = SimpleQueue[tuple[str, Reading]]()

    def post(self, name: str, reading: Reading) -> None:
        if not isinstance(reading, Stall):  # no bets depend on when a card came
            self._readings.put((name, reading))

    def next(self, patience_seconds: float = float("inf")) -> tuple[str, Reading] | None:
        deadline = monotonic() + patience_seconds
        while monotonic() < deadline:
            try:
                return self._readings.get(timeout=0.2)  # on Windows a long wait ignores Ctrl-C
            except Empty:
                continue
        return None


@contextmanager
def reading_from(configs: Mapping[str, DeviceConfig]) -> Iterator[Inbox]:
    inbox = Inbox()
    with ExitStack() as stack:
        for name, config in configs.items():
            try:
                device = open_device(config, partial(inbox.post, name))
            except SetupError as error:
                raise InputError(f"devices.{name}: {error}") from None
            device.start()
            stack.callback(device.stop)
        yield inbox
