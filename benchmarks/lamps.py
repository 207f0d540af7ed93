"""How soon lamps follow a whole simulated shoe, mistakes included, through an unplug of each board.

An LCUS board is on a pty, and a Modbus board is pymodbus's TCP server. A change is timed from the
moment at which the table hands out its update until the board shows all of it.
"""

import argparse
import logging
import statistics
import sys
import tempfile
import time
from bisect import bisect_right
from contextlib import ExitStack, closing
from itertools import takewhile
from pathlib import Path
from typing import get_args

from msgspec import json

from simulators.actions import Replug, Unplug
from simulators.dealer import Dealer
from simulators.devices.lamps import Change, LampBoard
from simulators.devices.registry import serve
from simulators.faults import Faults
from simulators.mistakes import A_CARD_TOO_MANY, SCANNING_EARLY
from simulators.steps import Dealt
from table_controller.contract.documents import StateDocument
from table_controller.contract.requests import Request
from table_controller.runtime.controller import Controller
from table_controller.runtime.lamps import lit_lamps
from table_controller.settings.lamps import Lamp
from table_controller.simulation.house import house_of
from table_controller.simulation.live import Feed, LiveStage
from tests.support.broker import PATIENCE, Mosquitto, wait_until
from tests.support.journal import settings_of
from tests.support.ports import free_port

TARGET_MS = 100
# Each of these holds the table. A worn barcode would also end the shoe.
FAULTS = Faults(0.2, 0, [A_CARD_TOO_MANY, SCANNING_EARLY], second=0, witness=0)
OUTPUTS = {lamp: output for output, lamp in enumerate(get_args(Lamp), 1)}
OUTAGES = {"lcus": range(10, 13), "modbus": range(20, 23)}  # by the number of results so far


class Watched:
    """A board, and the time for which it was away."""

    def __init__(self, kind):
        self.board = LampBoard(kind, free_port())
        self.unplugged_at = self.replugged_at = self.back_at = None

    def follow(self, is_to_be_away, is_connected):
        if is_to_be_away and not self.unplugged_at:
            self.unplugged_at = time.monotonic()
            self.board.perform(Unplug())
        elif not is_to_be_away and self.unplugged_at and not self.replugged_at:
            assert not is_connected, "`state` never showed that the board was away"
            self.replugged_at = time.monotonic()
            self.board.perform(Replug())


def deal_a_shoe(folder, broker, boards, options):
    """Returns each change of the lamps that the table asked for, and the number of results."""
    wanted, feed, ended = [Change(0, frozenset())], Feed(), []

    def note(update):
        now, state = time.monotonic(), json.decode(update.state, type=StateDocument)
        lit = frozenset(OUTPUTS[lamp] for lamp in lit_lamps(state, bool(update.fault)))
        if lit != wanted[-1].lit:
            wanted.append(Change(now, lit))
        for kind, each in boards.items():
            if each.replugged_at and not each.back_at and state.lamps[kind]:
                each.back_at = now
        if state.phase == "shuffling":
            ended.append(True)
        results = sum(b'"type":"round.result"' in event for event in update.events)
        feed.tell(update.state, results, online=True)

    def order(say):
        table.submit(Request(say.text, "staff", say.manager)).result(PATIENCE)

    def goes_on(step):
        if isinstance(step, Dealt):
            print(f"{feed.results} results", end="\r", file=sys.stderr)
        for kind, each in boards.items():
            each.follow(feed.results in OUTAGES[kind], feed.look().lamps[kind])
        return not ended

    with closing(serve("serial")) as scanner:
        pairs = [f"mqtt.url={broker.url}", "web.listen=off", f"devices.scanner.port={scanner.port}"]
        pairs += [f"rounds.card_timeout_seconds={max(20, 5 * options.speed)}"]
        for kind, each in boards.items():
            pairs += [f"lamps.{kind}.driver={kind}", f"lamps.{kind}.port={each.board.port}"]
            pairs += [f"lamps.{kind}.channels.{lamp}={n}" for lamp, n in OUTPUTS.items()]
        settings = settings_of(*pairs)
        table, house = Controller(settings, folder, speed=options.speed), house_of(settings)
        table.listen(note)
        with table:
            wait_until(lambda: all(feed.look().lamps.values()), "the boards to connect")
            del wanted[1:-1]
            steps = Dealer(house, feed.look, options.seed, FAULTS).work()
            stage = LiveStage(house, feed, scanner, order, options.speed)
            stage.play(takewhile(goes_on, steps), rounds=None)
            wait_until(lambda: all(each.board.lit == wanted[-1].lit for each in boards.values()))
            return wanted[1:], feed.results


def delay_ms(wanted, index, shown):
    """A change that the next one overtakes counts until the board shows what is wanted by then."""
    at = wanted[index].at
    moments = sorted(change.at for change in (*shown, *wanted[index:]) if change.at >= at)
    for moment in moments:
        if lit_at(shown, moment) == lit_at(wanted, moment):
            return (moment - at) * 1000
    return float("inf")


def lit_at(changes, moment):
    count = bisect_right(changes, moment, key=lambda change: change.at)
    return changes[count - 1].lit if count else frozenset()


def report(kind, watched, wanted, every):
    shown, delays = list(watched.board.changes), []
    for index, change in enumerate(wanted):
        delay = delay_ms(wanted, index, shown)
        # The plug may also be pulled just as a change is on its way.
        if watched.unplugged_at - TARGET_MS / 1000 <= change.at <= watched.back_at:
            continue
        delays.append(delay)
        if every or delay > TARGET_MS:
            names = " ".join(lamp for lamp, n in OUTPUTS.items() if n in change.lit) or "dark"
            print(f"  {kind} {change.at - wanted[0].at:8.3f} s  {delay:6.1f} ms  {names}")
    late = sum(delay > TARGET_MS for delay in delays)
    print(
        f"{kind}: {len(delays)} changes, median {statistics.median(delays):.1f} ms, "
        f"longest {max(delays):.1f} ms, {late} over {TARGET_MS} ms. "
        f"{len(wanted) - len(delays)} more fell in its outage, and it was right again "
        f"{(watched.back_at - watched.replugged_at) * 1000:.0f} ms after the replug."
    )
    return late


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", type=float, default=20, help="of the table's clock")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", action="store_true", help="list each change, not only late ones")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # of the simulated mistakes
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = stack.enter_context(Mosquitto(folder))
        boards = {kind: Watched(kind) for kind in OUTAGES}
        for each in boards.values():
            stack.callback(each.board.close)
        wanted, results = deal_a_shoe(folder / "data", broker, boards, options)
    used = [lamp for lamp, n in OUTPUTS.items() if any(n in change.lit for change in wanted)]
    print(f"A shoe of {results} results lit {', '.join(used)}.")
    late = sum(report(kind, each, wanted, options.every) for kind, each in boards.items())
    sys.exit(1 if late else 0)


if __name__ == "__main__":
    main()
