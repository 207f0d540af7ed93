"""Serial ports, and whatever else pyserial has a URL for."""

import errno
import os
import re
import socket
from contextlib import suppress
from typing import Protocol
from urllib.parse import urlsplit

import serial

from drivers.device import SetupError
from drivers.parser import QUIET_SECONDS

_WRITE_SECONDS = 0.2
_MAX_READ_BYTES = 4096
# A serial server that loses power sends nothing. These notice it within about five seconds.
_KEEPALIVE = {"TCP_KEEPIDLE": 2, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 5000}


class Port(Protocol):
    """An open port. Reading and writing raise once the device has gone."""

    def read(self) -> bytes:
        """What has arrived, or nothing after `QUIET_SECONDS` of silence."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class SerialPort:
    def __init__(self, url: str, baud: int) -> None:
        self._is_network = is_network(url)
        # Built anew for each attempt, because hwgrep:// looks for its device only once.
        self._serial = serial.serial_for_url(
            url,
            baudrate=baud,
            timeout=QUIET_SECONDS,
            write_timeout=None if url.lower().startswith("rfc2217:") else _WRITE_SECONDS,
            exclusive=True,
        )
        with suppress(AttributeError, NotImplementedError, OSError, ValueError):
            self._serial.set_low_latency_mode(True)  # Linux only, and many adapters refuse
        if connection := getattr(self._serial, "_socket", None):
            _keep_alive(connection)

    def read(self) -> bytes:
        data = self._serial.read(self._serial.in_waiting or 1)
        # A socket gives a byte at a time, and a burst must be seen whole before its first card.
        with suppress(OSError):  # the next read meets the same trouble
            while self._is_network and 0 < len(data) < _MAX_READ_BYTES and self._serial.in_waiting:
                if not (more := self._serial.read(1)):
                    break
                data += more
        return data

    def write(self, data: bytes) -> None:
        with suppress(serial.SerialTimeoutException):  # a device that does not listen still talks
            self._serial.write(data)

    def close(self) -> None:
        self._serial.close()


def is_network(url: str) -> bool:
    return url.lower().startswith(("socket://", "rfc2217://"))


def check_url(url: str) -> None:
    """Refuse a port that no amount of waiting will open."""
    if not url:
        raise SetupError(
            "it has no port. Give one such as /dev/ttyACM0, COM3 or socket://HOST:4001"
        )
    try:
        if re.fullmatch(r"[\w.-]+:\d+", url):
            raise ValueError("it has no socket:// in front")
        parts = urlsplit(url)
        if parts.scheme in ("socket", "rfc2217") and not (parts.hostname and parts.port):
            raise ValueError("it needs a host and a port number")
        with suppress(serial.SerialException):  # hwgrep:// with its device unplugged
            serial.serial_for_url(url, do_not_open=True)
    except Exception as error:  # each of pyserial's URL handlers fails in its own way
        raise SetupError(
            f"{url} is not a port: {error}. A serial server is written socket://HOST:4001"
        ) from None


def error_number(error: BaseException) -> int | None:
    """The system's error behind one of pyserial's, which keeps it only as context."""
    cause: BaseException | None = error
    while cause is not None:
        if cause.args and isinstance(cause.args[0], int):
            return cause.args[0]
        cause = cause.__context__
    return None


def explain(error: Exception) -> str:
    """Why a port failed, in a few words."""
    number = error_number(error)
    known = {
        errno.ENOENT: "no such device",
        errno.EAGAIN: "another program has it open",
        errno.EBUSY: "another program has it open",
        errno.ENOTTY: "not the kind of device that this driver reads",
        errno.EIO: "the device has gone",
    }
    if number is not None and number > 0:
        return known.get(number, os.strerror(number).lower())
    if "returned no data" in str(error) or "socket disconnected" in str(error):
        return "the device has gone"
    return str(error.__context__ or error) or type(error).__name__


def _keep_alive(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEPALIVE.items():
            if hasattr(socket, name):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
