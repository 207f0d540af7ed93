"""An RFC 2217 serial server, which unlike a pty has line settings and control lines."""

from collections.abc import Callable
from typing import Any

from serial import rfc2217
from serial.urlhandler.protocol_loop import Serial

from simulators.actions import Action
from simulators.devices.cables import TcpCable
from simulators.devices.speaker import Speaker
from simulators.devices.wired import WiredDevice

_FIRST_WORDS = rfc2217.IAC + rfc2217.DO + rfc2217.ECHO  # pyserial's opening bytes


class _Telnet(Speaker):
    def __init__(self, device: Speaker, line: Serial, on_heard: Callable[[], None]) -> None:
        self._device, self._line, self._on_heard = device, line, on_heard
        self._manager: Any = None
        self._answer = b""

    def say(self, action: Action) -> bytes:
        return _escaped(self._device.say(action))

    def hear(self, data: bytes) -> bytes:
        if self._manager is None or data.startswith(_FIRST_WORDS):
            self._manager = rfc2217.PortManager(self._line, self)  # type: ignore[arg-type]
        for_device = b"".join(self._manager.filter(data))
        self._on_heard()
        answer, self._answer = self._answer, b""
        return answer + _escaped(self._device.hear(for_device))

    def write(self, data: bytes) -> None:
        """`PortManager` sends its replies through this."""
        self._answer += data


def _escaped(data: bytes) -> bytes:
    return data.replace(rfc2217.IAC, rfc2217.IAC_DOUBLED)


class SerialServer(WiredDevice):
    """`line` has the settings and levels that the host has asked for."""

    def __init__(self, device: Speaker, on_heard: Callable[[], None] = lambda: None) -> None:
        self.line = Serial("loop://")
        self.line.rts = self.line.dtr = False
        super().__init__(_Telnet(device, self.line, on_heard), TcpCable(0))

    @property
    def port(self) -> str:
        return super().port.replace("socket://", "rfc2217://")
