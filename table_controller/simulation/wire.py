"""A simulated device joined to its real parser, with no port and no thread between them."""

from collections.abc import Iterable

from drivers.parser import Output, Send
from drivers.readings import Connected, Disconnected, NoRead, Reading, Scan
from drivers.registry import make_parser
from simulators.actions import Action, Replug, ShowCard, ShowCode, Unplug
from simulators.devices.registry import SPEAKERS
from simulators.steps import Garble
from table_controller.scanlog.device_inputs import driver_config
from table_controller.settings.devices import DeviceSettings
from table_controller.settings.model import Settings
from table_controller.simulation.house import device_options

UNPLUGGED = Disconnected("the cable was pulled")


class Wire:
    def __init__(self, settings: Settings, device: DeviceSettings) -> None:
        config = driver_config(settings, device)
        self._speaker = SPEAKERS[config.driver](**device_options(device))
        self._parser = make_parser(config)
        self._plugged = True

    @property
    def patience_seconds(self) -> float | None:
        """Seconds of silence after which to call `quiet`."""
        return self._parser.patience_seconds

    def quiet(self) -> list[Reading]:
        return self._readings(self._parser.quiet())

    def carry(self, action: Action | Garble) -> list[Reading]:
        if isinstance(action, Unplug):
            self._plugged = False
            return [*self._readings(self._parser.cut_off()), UNPLUGGED]
        if isinstance(action, Replug):
            self._plugged = True
            return [Connected()]
        if isinstance(action, Garble):
            readings = self._send(action.spoil(self._speaker.say(action.shown)))
            return readings + self._send(self._speaker.unanswered())
        return self._send(self._speaker.say(action))

    def _send(self, data: bytes) -> list[Reading]:
        return self._readings(self._parser.feed(data)) if data and self._plugged else []

    def _readings(self, outputs: Iterable[Output]) -> list[Reading]:
        readings = []
        for output in outputs:
            if isinstance(output, Send):
                readings += self._send(self._speaker.hear(output.data))
            else:
                readings.append(output)
        return readings


class CameraWire:
    """Fakes the camera driver's readings, since rendering is too slow for a virtual clock."""

    patience_seconds = None

    def __init__(self) -> None:
        self._plugged = True

    def quiet(self) -> list[Reading]:
        return []

    def carry(self, action: Action | Garble) -> list[Reading]:
        if isinstance(action, Unplug | Replug):
            self._plugged = isinstance(action, Replug)
            return [Connected() if self._plugged else UNPLUGGED]
        if not (self._plugged and isinstance(action, ShowCard | ShowCode)):
            return []
        worn = isinstance(action, ShowCard) and action.worn
        return [NoRead(once=True) if worn else Scan(action.code, once=True)]


def wire_of(settings: Settings, device: DeviceSettings) -> Wire | CameraWire:
    return CameraWire() if device.kind.camera else Wire(settings, device)
