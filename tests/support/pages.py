"""A studio of real servers, and their pages in a browser."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from table_controller.floor.program import Floor
from table_controller.runtime.controller import Controller
from tests.support.broker import PATIENCE, Cable, Mosquitto, Subscriber, wait_until
from tests.support.controller import AT_ONCE, PtyScanner
from tests.support.gibberish import UNSCRAMBLE_PAGE, is_scrambled
from tests.support.ports import free_port
from tests.support.screens import (
    PASSWORD,
    BareTable,
    access_for_ana,
    serving_display,
    settings_of,
)

MARKUP = "<img src=x onerror=alert(1)>"
COUNT_NOTES = """
window.notes = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { window.notes += 1; start.call(this, at); };
"""

expect.set_options(timeout=PATIENCE * 1000)


class Studio:
    def __init__(self, stack, folder, browser, zone="Asia/Manila"):
        self._stack, self._folder, self._floor_port = stack, folder, free_port()
        self.access = access_for_ana()
        self.broker = stack.enter_context(Mosquitto(folder))
        self.wire = stack.enter_context(Subscriber(self.broker.url))
        self.errors = []
        self._context = stack.enter_context(browser.new_context(timezone_id=zone))
        self._context.add_init_script(COUNT_NOTES)
        if is_scrambled():
            self._context.add_init_script(UNSCRAMBLE_PAGE)
        self._context.on("weberror", lambda error: self.errors.append(error.error))

    def start_table(self, values=()):
        self.scanner = self._stack.enter_context(PtyScanner())
        self.data_dir = self._folder / "table"
        own = {"mqtt.url": self.broker.url, "devices.scanner.port": self.scanner.port}
        settings = settings_of(AT_ONCE | own | {"web.listen": 0} | dict(values))
        table = self._stack.enter_context(Controller(settings, self.data_dir, access=self.access))
        self.wire.wait_event("device.connected")
        self._context.request.get(table.pairing_url)
        return table

    def bare_table(self, values=(), now=None, stream="one"):
        table = BareTable({"web.listen": 0} | dict(values), now, stream)
        table.publish_with(self.wire.publish)
        return table

    def display_of(self, table):
        server = self._stack.enter_context(serving_display(table, access=self.access))
        self._context.request.get(server.pairing_url)
        return server.url

    def start_floor(self, key=None):
        """At the same address each time."""
        settings = settings_of({"web.floor": self._floor_port})
        self.floor = Floor(settings, self.broker.url, self._folder, access=self.access, key=key)
        return self._stack.enter_context(self.floor).url

    def through_a_cable(self, url):
        cable = self._stack.enter_context(Cable(urlsplit(url).port))
        return cable, cable.url.replace("mqtt:", "http:")

    def open(self, url):
        page = self._context.new_page()
        page.goto(url)
        return page


def press(page, label):
    page.get_by_role("button", name=label, exact=True).last.click()


def sign_in(page):
    page.get_by_label("Name").fill("Ana")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    expect(page.locator("#session")).to_have_text("Sign out ana")


def void_with(page, note):
    page.get_by_label("Why is it voided?").fill(note)
    press(page, "Confirm: Void result")


def hear(page):
    wait_until(lambda: page.evaluate("window.notes"), "a sound")


def double_tap(control):
    """Two real touches at one place, whatever lies there by the second."""
    control.hover()
    box, page = control.bounding_box(), control.page
    touch = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    page.touchscreen.tap(**touch)
    page.wait_for_timeout(120)  # a finger's pace, in which the page answers the first
    page.touchscreen.tap(**touch)
