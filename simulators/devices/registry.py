"""Finds the simulated device for a driver's name."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Literal

from simulators.actions import Action, SimulatedDevice
from simulators.devices.cables import PtyCable, TcpCable, usual_cable
from simulators.devices.scanners import KeyboardScanner, LineScanner, SsiScanner
from simulators.devices.shoes import AngelEyeShoe, BeeTekShoe
from simulators.devices.speaker import Speaker
from simulators.devices.wired import WiredDevice

SPEAKERS: dict[str, Callable[..., Speaker]] = {
    "serial": LineScanner,
    "ssi": SsiScanner,
    "angel-eye": AngelEyeShoe,
    "bee-tek": BeeTekShoe,
    "keyboard": KeyboardScanner,
}


def serve(
    driver: str, *, transport: Literal["pty", "tcp"] | None = None, port: int = 0, **options: Any
) -> SimulatedDevice:
    """Starts a device on its own port: a pty if available, unless `transport` is given."""
    if driver == "camera":
        camera: SimulatedDevice = resolve_name("simulators.camera.device:serve")(
            port=port, **options
        )
        return camera
    speaker = SPEAKERS[driver](**options)
    if transport is None:
        return WiredDevice(speaker, usual_cable(port))
    return WiredDevice(speaker, PtyCable() if transport == "pty" else TcpCable(port))


def encoder(driver: str, **options: Any) -> Callable[[Action], bytes]:
    """Returns a function from each action to the bytes that the device would send."""
    return SPEAKERS[driver](**options).say
