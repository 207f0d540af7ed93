"""A real `table-controller run` in a process of its own, with a scanner on a pty."""

import os
import re
import signal
import subprocess
import sys
import tty
from pathlib import Path

from tests.support.broker import PATIENCE, wait_until

COMMAND = [sys.executable, "-m", "table_controller"]
DEVICE_LINES = r" (?:dis)?connected\b|device\.(?:dis)?connected\", \"event"
# A card opens the round, and no timer stands between a test and its next card.
AT_ONCE = {
    "rounds.open": "first-card",
    "rounds.result_seconds": 0,
    "rounds.card_timeout_seconds": 0,
    "rounds.confirm": "never",
    "scans.repeat_ms": 0,
}


def cli(*arguments, **options):
    """Any other command, run to its end."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


class PtyScanner:
    def __init__(self):
        self._near, self._far = os.openpty()  # holding both ends keeps it alive across restarts
        tty.setraw(self._far)
        self.port = os.ttyname(self._far)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self._near)
        os.close(self._far)

    def write(self, data):
        while data:
            data = data[os.write(self._near, data) :]

    def scan(self, *payloads):
        self.write("".join(f"{payload}\r\n" for payload in payloads).encode())


class Run:
    """`with Run(tmp_path, broker.url, AT_ONCE) as table:` returns once its devices are connected.

    With no `port` and no `devices.*` setting it gets a pty scanner, which `scan` and `write` feed.
    The display is off unless `web.listen` is set; a `broker` of None is the embedded one.
    """

    def __init__(self, folder, broker, settings=(), *, port=None, arguments=(), env=()):
        self.data_dir = Path(folder) / "data"
        self.process = None
        self._log = Path(folder) / "run.log"
        self._env = dict(env)
        settings = {"web.listen": "off", **dict(settings)}
        devices = {key.split(".")[1] for key in settings if key.startswith("devices.")}
        self.scanner = None if port or devices else PtyScanner()
        port = self.scanner.port if self.scanner else port
        self._device_count = len(devices) or 1
        self.command = [*COMMAND, "run", "--data-dir", str(self.data_dir), *map(str, arguments)]
        self.command += ["--broker", broker] if broker else []
        self.command += ["--port", str(port)] if port else []
        for key, value in settings.items():
            self.command += [
                "--set",
                f"{key}={str(value).lower() if isinstance(value, bool) else value}",
            ]

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        if self.scanner:
            self.scanner.__exit__()

    def start(self, wait=True):
        """Also after `stop` or `kill`. `output` starts afresh."""
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | self._env,
            )
        if wait:
            self.wait_output("is ready")
            self.wait_output(DEVICE_LINES, count=self._device_count)
        return self

    def stop(self, number=signal.SIGTERM):
        """A clean stop. Returns the exit status."""
        self.process.send_signal(number)
        status = self.process.wait(PATIENCE)
        self.process.stdin.close()
        return status

    def kill(self):
        if self.process:
            self.stop(signal.SIGKILL)

    def scan(self, *payloads):
        self.scanner.scan(*payloads)

    def write(self, data):
        self.scanner.write(data)

    def type(self, *lines):
        """At the console."""
        self.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.process.stdin.flush()

    def cli(self, *arguments):
        """`history`, `export`, `verify` and the like, on this table's journal."""
        return cli(*arguments, "--data-dir", self.data_dir)

    @property
    def output(self):
        """Standard output and standard error together."""
        return self._log.read_text(errors="replace")

    @property
    def broker_url(self):
        return self.wait_output(r"Broker +(mqtts?://[^\s\"]+)")

    @property
    def display_url(self):
        return self.wait_output(r"Display +(http[^\s\"]+)")

    def wait_output(self, pattern, count=1):
        """The `count`th match of a regular expression."""

        def found():
            ended = self.process.poll() is not None
            matches = re.findall(pattern, self.output)[count - 1 :]
            assert matches or not ended, f"run ended without saying {pattern!r}:\n{self.output}"
            return matches

        return wait_until(found, lambda: f"{pattern!r} in:\n{self.output[-3000:]}")[0]
