"""Line settings and a second program, on real ptys and a real RFC 2217 server."""

import errno
import os
import subprocess
import sys
import termios
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from serial import SerialException

from drivers.line import ACK, NAK
from drivers.parity import with_parity
from drivers.ports import error_number, explain
from drivers.readings import Connected, Disconnected, Notice, Scan
from drivers.registry import read_capture
from simulators.actions import LineNoise, ShowCode
from simulators.devices.registry import serve
from simulators.devices.scanners import LineScanner
from simulators.devices.serial_server import SerialServer
from tests.support.devices import driven, wait_until
from tests.support.parsers import config_for

SEVEN_BITS = Path(__file__).with_name("faults") / "seven-bits-even-parity.bin"
CARDS = [Scan("S9"), Scan("D2"), Scan("HK"), Scan("C5")]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs TIOCEXCL and /proc")
# Root is let in whatever we ask, so this gives up being root first.
OPEN_AS_A_USER = """
import os, sys
if os.getuid() == 0:
    os.chmod(sys.argv[1], 0o666)
    os.setuid(65534)
try:
    os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY)
except OSError as error:
    sys.exit(error.errno)
"""


@pytest.fixture
def scanner():
    with closing(serve("serial")) as scanner:
        yield scanner


@contextmanager
def program(code, port):
    """Another program, once it has run `code`."""
    script = f"import os, sys; port = sys.argv[1]; {code}; print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, port], **pipes) as process:
        assert process.stdout.readline()
        yield process
        process.kill()


def error_on_opening(port):
    command = [sys.executable, "-IS", "-c", OPEN_AS_A_USER, os.path.realpath(port)]
    return subprocess.run(command).returncode


@pytest.mark.parametrize("transport", ["pty", "tcp"])
def test_seven_bits_with_parity_are_read_and_answered_on_a_port_of_eight(transport):
    with closing(serve("serial", transport=transport)) as scanner:
        for _ in range(2):  # a pty refuses the framing only once nothing else changes
            with driven("serial", scanner.port, framing="7E1", ack=True) as (_, next_reading):
                assert next_reading() == Connected()
                scanner.perform(LineNoise(SEVEN_BITS.read_bytes()))
                assert [next_reading() for _ in CARDS] == CARDS
                scanner.perform(LineNoise(b"1\xb0H\x8d"))  # a 0 with the wrong parity
                assert isinstance(next_reading(), Notice)
                wait_until(lambda: scanner.heard.endswith(with_parity(ACK + NAK, "7E1")))


def test_a_capture_of_seven_bits_replays():
    with SEVEN_BITS.open("rb") as file:
        assert list(read_capture(config_for("serial", framing="7E1"), file)) == CARDS


def test_stop_bits_flow_control_and_the_parity_check_reach_a_port(scanner):
    looker = os.open(scanner.port, os.O_RDWR | os.O_NOCTTY)
    with driven("serial", scanner.port, framing="8O2", flow="rtscts") as (_, next_reading):
        assert next_reading() == Connected()
        inputs, _, control, *_ = termios.tcgetattr(looker)
    os.close(looker)
    wanted = termios.CSTOPB | termios.CRTSCTS | termios.PARODD
    assert control & wanted == wanted and inputs & termios.INPCK


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial")
def test_every_line_setting_reaches_an_rfc2217_server():
    settings = {"baud": 19200, "framing": "7E2", "flow": "xonxoff", "rts": False, "dtr": True}
    with (
        closing(SerialServer(LineScanner())) as server,
        driven("serial", server.port, **settings) as (_, next_reading),
    ):
        assert next_reading() == Connected()
        line = server.line
        assert (line.baudrate, line.bytesize, line.parity, line.stopbits) == (19200, 7, "E", 2)
        assert (line.xonxoff, line.rts, line.dtr) == (True, False, True)
        server.perform(ShowCode("SA"))
        assert next_reading() == Scan("SA")


@linux_only
def test_a_later_program_is_kept_out_until_we_close(scanner):
    with driven("serial", scanner.port) as (_, next_reading):
        assert next_reading() == Connected()
        assert error_on_opening(scanner.port) == errno.EBUSY
    assert error_on_opening(scanner.port) == 0


@linux_only
def test_a_crash_leaves_a_pty_free_for_the_next_run(scanner):
    ours = "from drivers.ports import SerialPort; kept = SerialPort(port, 9600)"
    with program(ours, scanner.port):
        assert error_on_opening(scanner.port) == errno.EBUSY
    wait_until(lambda: error_on_opening(scanner.port) == 0)


@linux_only
def test_an_earlier_program_is_named_and_waited_for(scanner):
    with (
        program("os.open(port, os.O_RDONLY | os.O_NOCTTY)", scanner.port) as other,
        driven("serial", scanner.port) as (_, next_reading),
    ):
        name = Path(f"/proc/{other.pid}/comm").read_text().strip()
        reason = f"{scanner.port}: another program has it open: {name} (process {other.pid})"
        assert next_reading() == Disconnected(reason)
        other.kill()
        assert next_reading() == Connected()


@linux_only
def test_a_program_that_only_writes_to_the_port_steals_nothing(scanner):
    with (
        program("os.open(port, os.O_WRONLY | os.O_NOCTTY)", scanner.port),
        driven("serial", scanner.port) as (_, next_reading),
    ):
        assert next_reading() == Connected()


def test_a_socket_error_of_windows_is_told_in_its_own_words():
    error = SerialException("Could not open port socket://127.0.0.1:4001")
    error.__context__ = OSError(10061, "No connection could be made.")
    assert explain(error) == "no connection could be made"


@pytest.mark.parametrize(
    ("quoted", "number", "words"),
    [
        ("PermissionError(13, 'Access is denied.', None, 5)", errno.EACCES, "access is denied"),
        ("FileNotFoundError(2, 'Nicht gefunden.', None, 2)", errno.ENOENT, "no such device"),
    ],
)
def test_a_busy_com_port_is_told_from_a_missing_one(quoted, number, words):
    error = SerialException(f"could not open port 'COM3': {quoted}")
    assert (error_number(error), explain(error)) == (number, words)
