"""`simulate --serve`: a simulated device on a port, for a controller in another process.

The dealer follows that controller's screen over MQTT.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec

from simulators.actions import Replug, SimulatedDevice, Unplug
from simulators.dealer import Dealer
from simulators.devices.registry import serve
from simulators.faults import NO_FAULTS, Faults
from simulators.steps import Say
from table_controller.client.consumer import Consumer, Message, consumer_for
from table_controller.client.sender import send_command
from table_controller.contract.documents import StateDocument
from table_controller.errors import InputError, why_not_listening
from table_controller.settings.model import Settings
from table_controller.simulation.house import device_options, house_of, simulated_device
from table_controller.simulation.live import Feed, LiveStage
from table_controller.simulation.process import catch_stop_signals, command_line
from table_controller.terminal import EventPrinter
from table_controller.text import note

POLL_SECONDS = 0.1
HINT_SECONDS = 20
NOTICE_SECONDS = 3  # for a table to report a pulled cable


def serve_device(
    settings: Settings, where: str, seed: int, rounds: int | None, faults: bool, shared: list[str]
) -> None:
    """`shared` are the arguments that `run` must be given too."""
    devices = settings.devices.values()
    if len(devices) > 1 or any(each.position or each.role == "witness" for each in devices):
        raise InputError(
            "--serve is one device that reads every card, and these settings have several, a "
            "witness or a position. Use settings with a single device, or with none"
        )
    asked_to_stop = catch_stop_signals()
    house, feed, table = house_of(settings, command_cards=True), Feed(), settings.table.id

    def order(say: Say) -> None:
        sender = "simulated manager" if say.manager else "simulated dealer"
        send_command(settings, table, say.text, sender=sender)

    def work() -> None:
        _find_our_table(feed, device, table)
        note(f"{table} reads this device. Dealing.")
        dealer = Dealer(house, feed.look, seed, Faults() if faults else NO_FAULTS)
        LiveStage(house, feed, device, order).play(dealer.work(), rounds)

    with (
        closing(_open_device(settings, house.driver, where)) as device,
        consumer_for(settings, tables=[table], require_broker=False) as consumer,
        ThreadPoolExecutor(1, "simulated staff") as staff,
    ):
        note(f"A simulated {house.driver} device is on {device.port}. In another terminal:", "")
        print(_run_command(settings, house.driver, device.port, shared), flush=True)
        note("", f"Waiting for {table}. Ctrl-C stops the device.")
        working, hint_at = staff.submit(work), time.monotonic() + HINT_SECONDS
        try:
            while not (working.done() or asked_to_stop()):
                _pass_on(consumer, feed)
                if hint_at and time.monotonic() > hint_at and not feed.updates:
                    hint_at = 0
                    note("If `run` has started and names another broker, give that as --broker.")
            if working.done():
                working.result()
        finally:
            feed.stop()


def _open_device(settings: Settings, driver: str, where: str) -> SimulatedDevice:
    options = device_options(simulated_device(settings)[1])
    if where == "pty":
        if os.name != "posix" or driver == "camera":
            why = "a camera is a stream" if driver == "camera" else "this system has no ptys"
            raise InputError(f"{why}: give --serve tcp")
        return serve(driver, transport="pty", **options)
    is_port = where.isascii() and where.isdecimal() and len(where) <= 5 and int(where) < 65536
    if where != "tcp" and not is_port:
        raise InputError("--serve takes pty, tcp, or the number of a TCP port")
    try:
        return serve(driver, transport="tcp", port=int(where) if is_port else 0, **options)
    except OSError as error:
        cause = why_not_listening(error)
        raise InputError(f"--serve {where}: {cause}. `--serve tcp` takes a free port") from None


def _run_command(settings: Settings, driver: str, port: str, shared: list[str]) -> str:
    words = ["run", "--practice", "--port", port, *shared]
    words += ["--driver", driver] * (driver != "serial")
    words += ["--broker", settings.mqtt.url] * (settings.mqtt.url != "embedded")
    return command_line(words)


def _find_our_table(feed: Feed, device: SimulatedDevice, table: str) -> None:
    """Waits for a table that notices an unplug: any other table is reading another device."""
    warned = False
    while True:
        feed.wait(feed.is_listening)
        device.perform(Unplug())
        noticed = feed.wait(lambda: feed.online and not feed.is_listening(), NOTICE_SECONDS)
        device.perform(Replug())
        if noticed:
            feed.wait(feed.is_listening)
            return
        if not warned:
            warned = True
            note(f"{table} runs, but with another device. For one of your own: --set table.id=ID")
        feed.wait(lambda: False, NOTICE_SECONDS)


def _pass_on(consumer: Consumer, feed: Feed) -> None:
    match consumer.receive(POLL_SECONDS):
        case Message(_, "state", body):
            try:
                feed.tell(msgspec.json.encode(msgspec.convert(body, StateDocument)))
            except msgspec.ValidationError as error:
                note(f"The table's state is not as the contract has it: {error}")
        case Message(_, "status", body):
            feed.tell(online=body["status"] == "online")
        case Message(_, "broker", {"connected": False}):
            feed.tell(online=False)
        case Message(_, "events", {"type": "round.result"} as event):
            feed.tell(results=1)
            EventPrinter(sys.stderr).show(event)
