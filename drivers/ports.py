"""Serial ports, and whatever else pyserial has a URL for."""

import errno
import re
import socket
import sys
from contextlib import ExitStack, suppress
from typing import Protocol
from urllib.parse import urlsplit

import serial

from drivers.device import LineConfig, SetupError
from drivers.exclusive import check_unused, is_pty, others_kept_out
from drivers.parity import with_parity, without_parity
from drivers.parser import QUIET_SECONDS

_USUAL_LINE = LineConfig()
_WRITE_SECONDS = 0.2
_MAX_READ_BYTES = 4096
# A serial server that loses power sends nothing. These notice it within about five seconds.
_KEEPALIVE = {"TCP_KEEPIDLE": 2, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 5000}
# pyserial chains the OS error as `__context__`, but for a COM port only quotes it.
_QUOTED_ERROR = re.compile(r"(?:FileNotFound|Permission)Error\((\d+), ['\"](.*)['\"], None")


class Port(Protocol):
    """An open port. Reading and writing raise once the device has gone."""

    def read(self) -> bytes:
        """What has arrived, or nothing after `QUIET_SECONDS` of silence."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class SerialPort:
    def __init__(self, url: str, baud: int, line: LineConfig = _USUAL_LINE) -> None:
        self._framing = line.framing
        # Built anew for each attempt, because hwgrep:// looks for its device only once.
        self.serial = serial.serial_for_url(
            url,
            do_not_open=True,
            baudrate=baud,
            bytesize=int(line.framing[0]),
            parity=line.framing[1],
            stopbits=float(line.framing[2:]),
            rtscts=line.flow == "rtscts",
            xonxoff=line.flow == "xonxoff",
            timeout=QUIET_SECONDS,
            write_timeout=None if url.lower().startswith("rfc2217:") else _WRITE_SECONDS,
            exclusive=True,
        )
        self.serial.rts, self.serial.dtr = line.rts, line.dtr
        with ExitStack() as stack:
            self._open()
            stack.callback(self.serial.close)
            if (descriptor := getattr(self.serial, "fd", None)) is not None:
                stack.enter_context(others_kept_out(descriptor))
                _check_parity(descriptor, self.serial.parity)
            with suppress(AttributeError, NotImplementedError, OSError, ValueError):
                self.serial.set_low_latency_mode(True)  # Linux only, and many adapters refuse
            if connection := getattr(self.serial, "_socket", None):
                _keep_alive(connection)
            self._resources = stack.pop_all()

    def _open(self) -> None:
        path = str(self.serial.port)
        check_unused(path)  # first, since opening would flush the other's input and reset its line
        try:
            self.serial.open()
        except Exception as error:  # termios raises its own type
            if error_number(error) != errno.EINVAL or not is_pty(path):
                raise
            self.serial.bytesize, self.serial.parity = 8, "N"  # all that a pty supports
            self.serial.open()

    def read(self) -> bytes:
        # Block at once. Asking `in_waiting` first would release the GIL once more, and then take
        # it back from the table's thread while that deals the card just posted.
        data = self.serial.read(1)
        # A burst must be seen whole before its first card, and a socket gives a byte at a time.
        with suppress(OSError):  # the next read raises it again
            while 0 < len(data) < _MAX_READ_BYTES and (waiting := self.serial.in_waiting):
                if not (more := self.serial.read(waiting)):
                    break
                data += more
        return without_parity(data, self._framing)

    def discard_input(self) -> None:
        """Raises, as reading does, if the device has gone."""
        if self.serial.in_waiting:
            self.read()

    def write(self, data: bytes) -> None:
        with suppress(serial.SerialTimeoutException):  # a device may ignore writes yet send
            self.serial.write(with_parity(data, self._framing))

    def close(self) -> None:
        self._resources.close()


def is_network(url: str) -> bool:
    return url.lower().startswith(("socket://", "rfc2217://"))


def check_url(url: str) -> None:
    """Raises SetupError for a port that could never open."""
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
    return _system_error(error)[0]


def _system_error(error: BaseException | None) -> tuple[int | None, str]:
    """Returns the OS error's number and text: `os.strerror` lacks Windows socket errors."""
    while isinstance(error, serial.SerialException):
        if quoted := _QUOTED_ERROR.search(str(error)):
            return int(quoted[1]), quoted[2]
        error = error.__context__
    match error.args if error else ():
        case int(number), str(words):
            return number, words
    return None, ""


def explain(error: Exception) -> str:
    """Why a port failed, in a few words."""
    number, words = _system_error(error)
    known = {
        errno.ENOENT: "no such device",
        errno.EAGAIN: "another program has it open",
        errno.EBUSY: "another program has it open",
        errno.ENOTTY: "not the kind of device that this driver reads",
        errno.EINVAL: "it does not take these line settings",
        errno.EIO: "the device has gone",
    }
    if number is not None:
        return known.get(number, words.rstrip(".").lower())
    if "returned no data" in str(error) or "socket disconnected" in str(error):
        return "the device has gone"
    return str(error.__context__ or error) or type(error).__name__


def _check_parity(descriptor: int, parity: str) -> None:
    """Turns on the parity check that pyserial disables, so a corrupted character reads as NUL."""
    if sys.platform != "win32" and parity != "N":
        import termios

        with suppress(termios.error):
            modes = termios.tcgetattr(descriptor)
            modes[0] = modes[0] & ~termios.IGNPAR | termios.INPCK
            termios.tcsetattr(descriptor, termios.TCSANOW, modes)


def _keep_alive(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEPALIVE.items():
            if hasattr(socket, name):
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
