"""Three RabbitMQ nodes on loopback, as deploy/rabbitmq.conf sets them up. For benchmarks.

`rabbitmq-server` and Erlang are looked for in the folder that RABBITMQ_BIN names, then on PATH.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.support.broker import wait_until
from tests.support.ports import free_port
from tests.support.studio_broker import DEPLOY, make_certificate, password_of

_BOOT_SECONDS = 180
# One scheduler each and no spinning, since three nodes and the tables share this machine.
_ERLANG_FLAGS = (
    "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false "
    "-kernel inet_dist_use_interface {127,0,0,1}"
)


def _search_path():
    return os.pathsep.join(filter(None, [os.environ.get("RABBITMQ_BIN"), os.environ["PATH"]]))


def _program(name):
    found = shutil.which(name, path=_search_path())
    assert found, f"{name} is not installed: put RabbitMQ on PATH, or set RABBITMQ_BIN"
    return found


class RabbitCluster:
    """Open to anyone on this machine, or with `secure` behind the shipped TLS and logins."""

    def __init__(self, folder, *, secure=False):
        self._folder = Path(folder).resolve()
        self._secure = secure
        self._epmd = None
        self._epmd_port = free_port()
        self.certs = self._folder / "certs"
        self.certs.mkdir(parents=True)
        cookie = self._folder / ".erlang.cookie"
        cookie.touch(0o600)
        cookie.write_text(secrets.token_hex(16))
        (self._folder / "plugins").write_text("[rabbitmq_mqtt].\n")
        make_certificate(self.certs, "ca")
        make_certificate(self.certs, "broker", "subjectAltName=IP:127.0.0.1", signer="ca")
        self.nodes = [self._node(number) for number in (1, 2, 3)]

    def __enter__(self):
        port = str(self._epmd_port)
        self._epmd = subprocess.Popen([_program("epmd"), "-address", "127.0.0.1", "-port", port])
        try:
            for node in self.nodes:
                node.start(wait=False)
            for node in self.nodes:
                node.wait_until_up()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.kill()
        self._epmd.kill()
        self._epmd.wait()

    @property
    def url(self):
        """Every node, as `mqtt.url` takes them."""
        return ",".join(node.url for node in self.nodes)

    def login(self, login):
        """For `Consumer`, on a secure cluster."""
        return {"username": login, "password": password_of(login), "ca_file": self.certs / "ca.crt"}

    def _node(self, number):
        folder, port = self._folder / f"node-{number}", free_port()
        folder.mkdir()
        (folder / "rabbitmq.conf").write_text(self._config(port))
        environment = {
            "PATH": _search_path(),
            "HOME": self._folder,
            "LANG": "C.UTF-8",
            "ERL_EPMD_PORT": self._epmd_port,
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_CRASH_DUMP_SECONDS": 0,
            "RABBITMQ_NODENAME": f"rabbit-{number}@localhost",
            "RABBITMQ_DIST_PORT": free_port(),
            "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": self._folder / "plugins",
            "RABBITMQ_MNESIA_BASE": folder,
            "RABBITMQ_LOG_BASE": folder,
            "RABBITMQ_LOGS": "-",
            "RABBITMQ_CONF_ENV_FILE": DEPLOY / "rabbitmq-env.conf",
            "RABBITMQ_SERVER_START_ARGS": _ERLANG_FLAGS,
        }
        url = f"{'mqtts' if self._secure else 'mqtt'}://127.0.0.1:{port}"
        return Node(folder, url, {name: str(value) for name, value in environment.items()})

    def _config(self, port):
        config = (DEPLOY / "rabbitmq.conf").read_text().replace("/etc/rabbitmq", str(self._folder))
        config = re.sub(r"rabbit@broker-(\d)", r"rabbit-\1@localhost", config)
        config = config.replace("= 8883", f"= 127.0.0.1:{port}")
        if not self._secure:
            config = config.replace("mqtt.listeners.tcp = none\n", "")
            config = config.replace("listeners.ssl", "listeners.tcp")
            return config.replace("allow_anonymous = false", "allow_anonymous = true")
        logins = json.loads((DEPLOY / "rabbitmq-logins.json").read_text())
        for user in logins["users"]:
            del user["password_hash"]
            user["password"] = password_of(user["name"])
        file = self._folder / "logins.json"
        file.write_text(json.dumps(logins))
        config += "definitions.import_backend = local_filesystem\n"
        return f"{config}definitions.local.path = {file}\n"


class Node:
    def __init__(self, folder, url, environment):
        self.url = url
        self.port = int(url.rpartition(":")[2])
        self._log = folder / "output.log"
        self._environment = environment
        self._process = None

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def start(self, wait=True):
        """Also after `kill`: with the same port and data."""
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [_program("rabbitmq-server")],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        if wait:
            self.wait_until_up()

    def is_up(self):
        assert self._process.poll() is None, f"RabbitMQ has ended:\n{self.log[-4000:]}"
        return "Server startup complete" in self.log

    def wait_until_up(self):
        wait_until(self.is_up, lambda: f"RabbitMQ:\n{self.log[-4000:]}", _BOOT_SECONDS)

    def kill(self):
        """As a crash would: its clients' connections end, and it sends no wills."""
        if self._process:
            self._signal(signal.SIGKILL)
            self._process.wait()
            self._process = None

    def freeze(self):
        """As a power cut or a pulled cable would: it falls silent, and nobody is told."""
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)
