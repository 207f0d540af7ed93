"""A real Mosquitto on a free port, a subscriber that collects, and a cable that can be cut."""

import getpass
import json
import os
import selectors
import shutil
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import paho.mqtt.client as paho

from tests.support.ports import free_port

PATIENCE = 30  # seconds; only a failing test waits this long


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """The first true value of `condition()`."""
    start = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - start) > timeout:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(min(0.005 + waited / 20, 0.05))  # a long wait polls less often
    return value


class Mosquitto:
    """`config` is the listener's part of the configuration; `{port}` in it is filled in."""

    OPEN = "listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"

    def __init__(self, folder, config=OPEN):
        self.port = free_port()
        self.process = None
        self._folder = Path(folder)
        self._config = config

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"mqtt://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._file("log").read_text()

    def start(self):
        """Also after `stop`: on the same port, and with nothing retained."""
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")
        assert program, "Mosquitto is not installed: run `make test`"
        self._folder.mkdir(parents=True, exist_ok=True)
        config = self._config.replace("{port}", str(self.port))
        self._file("conf").write_text(f"user {getpass.getuser()}\nlog_dest stderr\n{config}")
        with self._file("log").open("w") as log:
            self.process = subprocess.Popen([program, "-c", self._file("conf")], stderr=log)
        wait_until(lambda: " running" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, f"Mosquitto did not start:\n{self.log}"
        return self

    def stop(self):
        """As a power cut would: no wills are sent."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def _file(self, suffix):
        return self._folder / f"mosquitto-{self.port}.{suffix}"


class WebSocketMosquitto(Mosquitto):
    """With a second listener for WebSockets; `config` is that listener's part."""

    def __init__(self, folder, config=""):
        self.websocket_port = free_port()
        listener = f"listener {self.websocket_port} 127.0.0.1\nprotocol websockets\n"
        # Without this, Mosquitto listens for WebSockets on every interface.
        super().__init__(folder, f"{self.OPEN}{listener}socket_domain ipv4\n{config}")


class Heard(NamedTuple):
    topic: str
    payload: bytes
    retained: bool


class Subscriber:
    """Plain paho and none of our code: an independent witness of what the broker passes on."""

    def __init__(self, url, topic="#", *, protocol=paho.MQTTv311, prepare=None):
        self.messages = []
        self._address = urlsplit(url)
        self._bodies = {}
        self._subscribed = threading.Event()
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=protocol)
        self.client.reconnect_delay_set(0.05, 0.2)
        self.client.on_socket_open = lambda _, __, sock: _no_delay(sock)
        self.client.on_connect = lambda client, *_: client.subscribe(topic, qos=1)
        self.client.on_subscribe = lambda *_: self._subscribed.set()
        self.client.on_message = self._collect
        if prepare:
            prepare(self.client)

    def __enter__(self):
        self.client.connect(self._address.hostname, self._address.port)
        self.client.loop_start()
        assert self._subscribed.wait(PATIENCE), "the subscriber was not let in"
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    def publish(self, topic, payload, retain=False):
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE)

    def bodies(self, name):
        """The JSON of every message whose topic's last level is `name`."""
        return list(self._bodies.get(name, ()))

    def latest(self, name):
        return (self._bodies.get(name) or [None])[-1]

    def events(self, type=None):
        return [event for event in self.bodies("events") if type in (None, event["type"])]

    def wait_event(self, type, count=1, timeout=PATIENCE, **data):
        """The `count`th event of this type that has these fields."""

        def found():
            return [e for e in self.events(type) if data.items() <= e["data"].items()][count - 1 :]

        def what():
            return f"{type} {data} after {[event['type'] for event in self.events()[-12:]]}"

        return wait_until(found, what, timeout)[0]

    def wait_for(self, name, /, timeout=PATIENCE, **fields):
        """The latest document on a topic, once it has these fields."""

        def found():
            body = self.latest(name)
            return body if body and fields.items() <= body.items() else None

        return wait_until(found, lambda: f"{name} {fields}; it is {self.latest(name)}", timeout)

    def _collect(self, _, __, message):
        self.messages.append(Heard(message.topic, message.payload, message.retain))
        with suppress(ValueError, RecursionError):
            name = message.topic.rpartition("/")[2]
            body = json.loads(message.payload)
            self._bodies.setdefault(name, []).append(body)


class Cable:
    """Relays TCP to a port of ours, until it is cut or falls silent."""

    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"mqtt://127.0.0.1:{self._listener.getsockname()[1]}"
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._peers = {}  # a socket's other end, or None if what it sends goes nowhere
        self._state = "whole"
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._relay, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._state = "gone"
        self._thread.join()
        self.cut()
        self._listener.close()
        self._selector.close()

    def go_silent(self):
        """Half-open: today's connections swallow everything for good, and neither end is told."""
        with self._lock:
            self._state = "silent"
            self._peers = dict.fromkeys(self._peers)

    def cut(self):
        with self._lock:
            self._state = "cut"
            for sock in list(self._peers):
                self._close(sock)

    def mend(self):
        """New connections get through again."""
        self._state = "whole"

    def _relay(self):
        while self._state != "gone":
            ready = self._selector.select(0.05)
            with self._lock:
                for key, _ in ready:
                    if key.fileobj is self._listener:
                        self._accept()
                    elif key.fileobj in self._peers:
                        self._pass_on(key.fileobj)

    def _accept(self):
        near, far = self._listener.accept()[0], None
        if self._state == "whole":
            with suppress(OSError):
                far = socket.create_connection(self._target)
        if far is None and self._state != "silent":
            near.close()
            return
        for sock, peer in ((near, far), (far, near)):
            if sock:
                _no_delay(sock)
                self._peers[sock] = peer
                self._selector.register(sock, selectors.EVENT_READ)

    def _pass_on(self, sock):
        peer = self._peers[sock]
        with suppress(OSError):
            if data := sock.recv(65536):
                if peer:
                    peer.sendall(data)
                return
        for end in (sock, peer):
            if end:
                self._close(end)

    def _close(self, sock):
        del self._peers[sock]
        self._selector.unregister(sock)
        sock.close()


def _no_delay(sock):
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
