"""The table's devices, opened for a set-up command instead of for play."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import Empty, SimpleQueue
from time import monotonic

from drivers.device import DeviceConfig, SetupError
from drivers.readings import Reading, Stall
from drivers.registry import open_device
from table_controller.errors import InputError
from table_controller.scanlog.device_inputs import device_config
from table_controller.settings.drivers import DRIVERS
from table_controller.settings.model import Settings
from table_controller.text import suggestion

NO_DEVICE = "Give --port, or set devices.NAME.port in the settings."
_FELT_CAMERA = "a felt-camera, which reads only hands"


def device_configs(settings: Settings, payloads: tuple[str, ...]) -> dict[str, DeviceConfig]:
    return {name: device_config(device, payloads) for name, device in settings.devices.items()}


def card_readers(configs: Mapping[str, DeviceConfig]) -> dict[str, DeviceConfig]:
    """Returns the devices that read one card at a time: no keypads or felt cameras."""
    return {
        name: config
        for name, config in configs.items()
        if not (config.keys or DRIVERS[config.driver].watches_felt)
    }


def named(configs: Mapping[str, DeviceConfig], name: str | None, usual: Collection[str]) -> str:
    """Returns the device that `--device` names, or else the only one in `usual`."""
    if not configs:
        raise InputError(f"there is no device to read. {NO_DEVICE}")
    if name is None and len(usual) > 1:
        raise InputError(f"say which device with --device: {', '.join(usual)}")
    if name is not None and name not in configs:
        raise InputError(f"--device: the settings have no {name}.{suggestion(name, configs)}")
    return name or next(iter(usual or configs))


def choose(configs: Mapping[str, DeviceConfig], name: str | None, keypad_too: bool = False) -> str:
    """The card reader that `--device` names, or the only one."""
    readers = card_readers(configs)
    name = named(configs, name, readers)
    if name not in readers and not (keypad_too and configs[name].keys):
        what = "a keypad, which reads no cards" if configs[name].keys else _FELT_CAMERA
        raise InputError(f"devices.{name} is {what}. This needs a card reader")
    return name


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
