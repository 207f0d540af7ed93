"""For the screens: a real table with no journal or thread, and the system's Chromium."""

import json
import random
import shutil
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx
from argon2 import PasswordHasher
from msgspec.json import encode

from table_controller.contract.inputs import Broker, Command, Link, Scan, Start, Tick
from table_controller.contract.requests import Reply, Update
from table_controller.game.cards import DECK
from table_controller.game.roads import roads_document
from table_controller.runtime.display import serve_display
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers, layer_of
from table_controller.table.commands.vocabulary import parse_command
from table_controller.table.machine import Table
from table_controller.web.access import Access
from table_controller.web.pairings import Pairings

PLAYER_WINS = ("9S", "2H", "KD", "5C")  # 9 against 7
BANKER_WINS = ("3S", "4H", "QD", "4C")  # 3 against 8, a pair
TIE = ("7S", "7H", "JD", "JC")
WITNESSED = {
    "devices.scanner.port": "loop://",
    "devices.shoe.port": "socket://127.0.0.1:1",  # a bare table opens no port
    "devices.shoe.role": "witness",
}


def settings_of(values=()):
    tables = {key: value for key, value in dict(values).items() if isinstance(value, dict)}
    pairs = [f"{key}={value}" for key, value in dict(values).items() if key not in tables]
    return Layers(layer_of(tables, "test"), {}, Layers.read(None, pairs).arguments).settings()


def now_ms():
    return int(time.time() * 1000)


class BareTable:
    """Implements `RunningTable`. Its clock, `now`, moves only when it is moved.

    Its results wait only when they are `doubtful`, unless a test says otherwise.
    """

    jpeg = None

    def __init__(self, values=(), now=None, stream="one"):
        self.settings = settings_of({"rounds.confirm": "doubtful"} | dict(values))
        self.id = self.settings.table.id
        self.now = now or now_ms()
        self.requests = []
        self.machine = Table(self.id, stream, configure(self.settings))
        self._listeners, self._results, self._lock = [], None, threading.RLock()
        self.opening = [
            event
            for told in (Start(("scanner",)), Broker(True), Link("scanner", True))
            for event in self.tell(told)
        ]

    def latest(self):
        return self._latest

    def listen(self, listener):
        self._listeners.append(listener)

    def picture(self):
        return self.jpeg

    def submit(self, request):
        self.requests.append(request)
        text, by, manager, round_id, incident, _ = request
        self.tell(Command(*parse_command(text), by, manager, round_id, incident))
        future = Future()
        future.set_result(Reply.refusing(why) if (why := self.machine.refusal) else Reply(True))
        return future

    def tell(self, told, fault=None):
        with self._lock:
            events = [encode(event) for event in self.machine.apply(told, self.now)]
            if self.machine.results is not self._results:
                self._results = self.machine.results
                self._roads = encode(roads_document(*self._results))
            self.state = self.machine.document()
            update = Update(events, self.machine.sequence, encode(self.state), self._roads, fault)
            self._latest = update
            for listener in self._listeners:
                listener(update)
            return events

    def command(self, text):
        self.tell(Command(*parse_command(text), by="console"))
        assert self.machine.refusal is None, self.machine.refusal

    def wait(self, seconds):
        self.now += int(seconds * 1000)
        self.tell(Tick())

    def scan(self, *payloads):
        for payload in payloads:
            self.now += 900
            self.tell(Scan(payload, "scanner"))

    def witness(self, *payloads):
        for payload in payloads:
            self.now += 900
            self.tell(Scan(payload, "shoe"))

    def close_bets(self):
        """Of the open round, or else of the next."""
        if self.state.phase == "result":
            self.wait(3)
        if self.state.phase == "waiting":
            self.command("round")
        self.wait(12)

    def play(self, *hands):
        for cards in hands:
            self.close_bets()
            self.scan(*cards)

    def play_at_random(self, rounds, seed):
        shoe = random.Random(seed).sample(DECK * 8, 8 * 52)
        for _ in range(rounds):
            self.close_bets()
            while self.state.phase == "dealing":
                self.scan(shoe.pop())
            if self.state.phase == "confirming":
                self.command("confirm")

    def publish_with(self, publish):
        """`publish(topic, payload, retain)` gets what a controller would send. Call it first."""
        topic = f"{self.settings.mqtt.prefix}/{self.id}/"
        roads = None

        def send(update):
            nonlocal roads
            for event in update.events:
                publish(f"{topic}events", event, False)
            publish(f"{topic}state", update.state, True)
            if update.roads is not roads:
                roads = update.roads
                publish(f"{topic}roads", roads, True)

        publish(f"{topic}status", b'{"status": "online"}', True)
        send(self._latest._replace(events=self.opening))
        self.listen(send)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # The headless shell draws no window around its pages, and so takes a third of the CPU.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Chromium is not installed: run `make test`"
    arguments = [
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--autoplay-policy=no-user-gesture-required",
        "--mute-audio",
        "--allow-loopback-in-peer-connection",
        "--disable-gpu",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=arguments)
        try:
            yield browser
        finally:
            browser.close()


PASSWORD = "a long password"


@cache
def _hashes():
    return {"ana": PasswordHasher(1, 8, 1).hash(PASSWORD)}  # cheap: tests sign in often


def access_for_ana(**options):
    return Access(_hashes, **options)


@contextmanager
def serving_display(table, settings=None, **options):
    with tempfile.TemporaryDirectory() as folder:
        pairings = Pairings(Path(folder), table.id)
        server = serve_display(settings or table.settings, table, pairings, **options)
        server.pairing_url = f"{server.url}/pair?code={pairings.code}"
        try:
            yield server
        finally:
            server.stop()


def client_of(url, **options):
    """Asks as the server's own page would."""
    options = {"verify": False, **options}  # loading the system's certificates is slow
    return httpx.Client(base_url=url, headers={"origin": url}, trust_env=False, **options)


def sign_in(client, name="ana", password=PASSWORD):
    return client.post("/session", json={"name": name, "password": password})


def order(command, round_id=None, incident=None):
    return {"command": command, "round_id": round_id, "incident": incident}


@contextmanager
def updates_from(client, path):
    """An endless iterator of (kind, news), as a page hears them."""
    with client.stream("GET", path) as response:
        assert response.status_code == 200
        lines = (line for line in response.iter_lines() if line)
        yield (tuple(item) for line in lines for item in json.loads(line.removeprefix("data:")))


def next_update(stream, kind, fits=lambda news: True):
    return next(news for found, news in stream if found == kind and fits(news))


SIZES = {"": (1920, 1080), "-tablet": (1024, 768), "-upright": (768, 1024), "-phone": (390, 844)}
PHONE_VIEWPORT = dict(zip(("width", "height"), SIZES["-phone"], strict=True))

# Each piece of text must lie within every box around it, clear of all other text, and be legible.
_ILLEGIBLE = """() => {
  const found = [], placed = [], range = document.createRange();
  const root = [...document.querySelectorAll("dialog, #panel")]
    .findLast((each) => each.checkVisibility()) ?? document.body;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement, text = node.data.trim();
    if (!text || parent.closest("svg, option, .toast") || !parent.checkVisibility()) continue;
    const size = parseFloat(getComputedStyle(parent).fontSize);
    if (!size) continue;  // it is there for a screen reader
    if (size < 12) found.push(`small: ${text}`);
    range.selectNodeContents(node);
    for (const line of range.getClientRects()) {
      const middle = (line.top + line.bottom) / 2;
      const [top, bottom] = [middle - size * 0.35, middle + size * 0.35];
      let scroller = null;
      for (let box = parent; box; box = box.parentElement) {
        const style = getComputedStyle(box), edge = box.getBoundingClientRect();
        if (style.display === "inline" || line.width < 1) continue;
        if (style.overflowY === "auto") scroller ??= box;
        const sideways = line.left < edge.left - 2 || line.right > edge.right + 2;
        if (sideways || (!scroller && (top < edge.top - 2 || bottom > edge.bottom + 2))) {
          found.push(`clipped by ${box.tagName} ${box.id || box.className}: ${text}`);
        }
        if (style.position === "fixed") break;
      }
      if (parent.closest("h4, #panel > header")) continue;  // these lie over what scrolls
      const cell = parent.closest("td, th, dt, dd"), gap = cell ? 3 : -2;
      for (const other of placed) {
        const apart = Math.max(line.left - other.line.right, other.line.left - line.right);
        const level = top < other.bottom && other.top < bottom && scroller === other.scroller;
        if (level && apart < (cell === other.cell ? -2 : gap)) {
          found.push(`${other.text} runs into ${text}`);
        }
      }
      placed.push({ line, top, bottom, text, scroller, cell });
    }
  }
  for (const input of root.querySelectorAll("[type=datetime-local]")) {
    const probe = input.cloneNode();
    Object.assign(probe.style, { position: "absolute", width: "max-content" });
    input.after(probe);
    if (probe.offsetWidth > input.offsetWidth) found.push(`cut off: ${input.value}`);
    probe.remove();
  }
  return [...new Set(found)];
}"""


def illegible_text(page):
    """What is clipped, collides or is under 12 px, on the page or in whatever lies over it."""
    return page.evaluate(_ILLEGIBLE)


def felt_jpeg(cards=("4S", "KD", "7D", "2H", "3C", "9H")):
    import cv2
    from numpy.random import default_rng

    from simulators.felt import artwork, painting

    picture = painting.felt((960, 540), "green", default_rng(1))
    for number, card in enumerate(cards):
        pose = painting.Pose(105 + 135 * number + 75 * (number > 2), 270, 120, number % 3 * 2 - 2)
        painting.lay(picture, artwork.face(card, artwork.JUMBO), pose)
    return cv2.imencode(".jpg", picture)[1].tobytes()
