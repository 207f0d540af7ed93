"""Boards of lamps, on real ports. Pulling one's plug cuts its power, so its relays drop."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from pymodbus import FramerType
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from simulators.actions import Action, Replug, SimulatedDevice, Unplug
from simulators.devices.cables import usual_cable
from simulators.devices.serial_server import SerialServer
from simulators.devices.speaker import Speaker
from simulators.devices.wired import WiredDevice

COILS = 16
_KEPT_CHANGES = 10_000


class Change(NamedTuple):
    at: float  # by `time.monotonic`
    lit: frozenset[int]


class LampBoard:
    """`kind` is `lcus`, `lines`, `modbus` for TCP, or `modbus-rtu` behind a serial server.

    A Modbus board listens on `tcp_port`, and lets it go while it is unplugged.
    """

    def __init__(self, kind: str, tcp_port: int = 0) -> None:
        self.lit: frozenset[int] = frozenset()
        self.changes: deque[Change] = deque(maxlen=_KEPT_CHANGES)
        self._device: SimulatedDevice
        if kind == "lcus":
            self._device = WiredDevice(_Lcus(self._switch), usual_cable())
        elif kind == "lines":
            self._device = self._server = SerialServer(Speaker(), self._follow_lines)
        else:
            self._device = _ModbusServer(self._switch, tcp_port, rtu=kind == "modbus-rtu")
        self.port = self._device.port

    def perform(self, action: Action) -> None:
        self._device.perform(action)
        if isinstance(action, Unplug):
            self._show(frozenset())

    def close(self) -> None:
        self._device.close()

    def _follow_lines(self) -> None:
        line = self._server.line
        self._show(frozenset(output for output, on in ((1, line.rts), (2, line.dtr)) if on))

    def _switch(self, output: int, on: bool) -> None:
        self._show(self.lit | {output} if on else self.lit - {output})

    def _show(self, lit: frozenset[int]) -> None:
        if lit != self.lit:
            self.changes.append(Change(time.monotonic(), lit))
            self.lit = lit


class _Lcus(Speaker):
    """It never answers, and ignores a command with the wrong sum."""

    def __init__(self, switch: Callable[[int, bool], None]) -> None:
        self._switch = switch
        self._heard = b""

    def hear(self, data: bytes) -> bytes:
        self._heard += data
        while len(self._heard) >= 4:
            start, output, on, total = self._heard[:4]
            is_command = start == 0xA0 and total == (start + output + on) % 256
            if is_command:
                self._switch(output, on == 1)
            self._heard = self._heard[4 if is_command else 1 :]
        return b""


class _ModbusServer:
    """pymodbus's own server, as unit 1."""

    def __init__(self, switch: Callable[[int, bool], None], number: int, rtu: bool) -> None:
        self._switch, self._rtu = switch, rtu
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="modbus", daemon=True)
        self._thread.start()
        self._server: Any = None
        self._number = number
        self.perform(Replug())

    @property
    def port(self) -> str:
        return f"{'socket' if self._rtu else 'tcp'}://127.0.0.1:{self._number}"

    def perform(self, action: Action) -> None:
        if isinstance(action, Replug) and not self._server:
            self._run(self._listen())
        elif isinstance(action, Unplug) and self._server:
            self._run(self._server.shutdown())
            self._server = None

    def close(self) -> None:
        self.perform(Unplug())
        self._run(asyncio.sleep(0))  # its sockets close on the loop's next turn
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[None, None, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> None:
        bits = [SimData(0, values=[False] * COILS, datatype=DataType.BITS)]
        registers = [SimData(0, datatype=DataType.REGISTERS)]
        self._server = ModbusTcpServer(
            SimDevice(1, (bits, [*bits], registers, [*registers]), action=self._on_request),
            framer=FramerType.RTU if self._rtu else FramerType.SOCKET,
            address=("127.0.0.1", self._number),
        )
        await self._server.serve_forever(background=True)
        self._number = self._server.transport.sockets[0].getsockname()[1]

    async def _on_request(self, *request: Any) -> None:
        _, _, address, _, _, values = request
        for output, on in enumerate(values or (), address + 1):
            self._switch(output, bool(on))
