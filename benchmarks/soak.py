"""Deals through a pty to a real `run` that is killed at random, while its broker comes and goes.

Afterwards a consumer's events must equal the journal's, and every result the cards dealt.

python -m benchmarks.soak [--rounds 10000 --kills 200 --outages 50 --seed 1]
"""

import argparse
import json
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

import psutil

from table_controller.journal.reader import reading
from table_controller.mqtt.consumer.consumer import consumer_for
from table_controller.mqtt.keys import KEY_VARIABLE
from tests.support.broker import PATIENCE, Cable, Mosquitto, wait_until
from tests.support.controller import AT_ONCE, Run
from tests.support.stub_table import settings_of

ROUNDS_A_SHOE = 60
KEEPALIVE_SECONDS = 2
OUTAGES = ("table silent", "broker killed", "consumer silent", "table cut", "consumer cut")
DECK = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]
# The witness's own rule: Banker's total -> the values of Player's third card on which it draws.
BANKER_DRAWS = {3: "012345679", 4: "234567", 5: "4567", 6: "67", 7: ""}


def total(cards):
    return sum("_A23456789".find(card[0]) for card in cards if card[0] not in "TJQK") % 10


def draw_hand(shoe):
    """The cards in the order they are scanned, and the result that they make."""
    cards = [shoe.pop() for _ in range(4)]
    player, banker = cards[0::2], cards[1::2]
    if max(total(player), total(banker)) < 8:
        draws = total(banker) <= 5
        if total(player) <= 5:
            player.append(shoe.pop())
            draws = str(total(player[2:])) in BANKER_DRAWS.get(total(banker), "0123456789")
        if draws:
            banker.append(shoe.pop())
    lead = total(player) - total(banker)
    winner = "player" if lead > 0 else "banker" if lead < 0 else "tie"
    return cards + player[2:] + banker[2:], (player, banker, winner)


class Floor:
    """A dealer and a manager. The journal stands in for their screen, which needs no broker."""

    def __init__(self, run, journal, chance):
        self.events = []
        self.tally = Counter()
        self._run, self._journal, self._chance = run, journal, chance
        self._next_entry = 1
        self._seen = Counter()
        self._on_felt = 0
        self._hand_seconds = 0.01
        self._kills_due = 0
        self._kill_at = None

    def start_shoe(self):
        wanted = self._seen["shoe.started"] + 1
        while self._seen["shoe.started"] < wanted:
            self._run.scan("CMD-SHOE-NEW-CARDS")
            self._watch(lambda: self._seen["shoe.started"] >= wanted)

    def deal(self, cards, kills):
        wanted = self._seen["round.result"] + 1
        began, self._kills_due = time.monotonic(), self._kills_due + kills
        if self._kills_due:
            self._kill_at = began + self._chance.uniform(0, 1.2 * self._hand_seconds)
        while self._seen["round.result"] < wanted:
            self._run.scan(*cards[self._on_felt :])
            self._watch(lambda: self._seen["round.result"] >= wanted)
        self._hand_seconds += (min(time.monotonic() - began, 0.05) - self._hand_seconds) / 20

    def finish(self):
        while self._kills_due:
            self._kill_and_restart()

    def read_journal(self):
        while entries := self._journal.batch(self._next_entry):
            self._next_entry = entries[-1].number + 1
            for event in (json.loads(line) for entry in entries for line in entry.event_lines()):
                self.events.append(event)
                self._seen[event["type"]] += 1
                self._on_felt += {"card.dealt": 1, "card.withdrawn": -1}.get(event["type"], 0)
                if event["type"] == "round.result":
                    self._on_felt = 0

    def _watch(self, done):
        """Until it is done, or the controller has been killed and is back."""
        deadline = time.monotonic() + PATIENCE
        while True:
            if self._kill_at and time.monotonic() >= self._kill_at:
                return self._kill_and_restart()
            self.read_journal()
            if done():
                return None
            assert time.monotonic() < deadline, self._why_stuck()
            time.sleep(0.0005)

    def _why_stuck(self):
        status = self._run.process.poll()
        if status is None:  # little CPU time means a starved machine rather than a hang
            status = f"running, {sum(psutil.Process(self._run.process.pid).cpu_times()):.1f} CPU s"
        last = [event["type"] for event in self.events[-5:]]
        return f"stuck after {last}; `run` ({status}) said:\n{self._run.output[-2000:]}"

    def _kill(self):
        assert self._run.process.poll() is None, f"it stopped by itself:\n{self._run.output}"
        self._run.kill()
        self._kill_at, self._kills_due = None, self._kills_due - 1
        self.read_journal()

    def _kill_and_restart(self):
        self._kill()
        self.tally["kills in mid-hand" if self._on_felt else "kills between hands"] += 1
        while self._kills_due:  # as it recovers
            self._run.start(wait=False)
            wait_until(lambda: self._journal.batch(self._next_entry), "its first row")
            time.sleep(self._chance.uniform(0, 0.02))
            self._kill()
            self.tally["kills while starting"] += 1
        connections = self._seen["device.connected"]
        self._run.start(wait=False)
        self._watch(lambda: self._seen["device.connected"] > connections)
        assert self._is_held() == bool(self._on_felt), "a round in play must come back paused"
        if self._is_held():
            remedy = self._chance.choice(["resume", "rescan"])
            self._run.type(remedy)
            self._watch(lambda: not self._is_held())

    def _is_held(self):
        return self._seen["incident.opened"] > self._seen["incident.closed"]


class Weather(threading.Thread):
    """Brings the outages that are put in `due`, one after another, while dealing goes on."""

    def __init__(self, broker, cables):
        super().__init__(daemon=True)
        self.due = SimpleQueue()
        self.tally = Counter()
        self._broker, self._cables = broker, cables

    def run(self):
        while outage := self.due.get():
            kind, seconds = outage
            who, how = kind.split()
            if who == "broker":
                begin, end = self._broker.stop, self._broker.start
            else:
                cable = self._cables[who]
                begin, end = cable.go_silent if how == "silent" else cable.cut, cable.mend
            begin()
            time.sleep(seconds)
            end()
            self.tally[f"outages: {kind}"] += 1


def soak(folder, rounds, kills, outages, seed, outage_seconds=3.0):
    """What happened, counted. Every key that starts with WRONG must be 0."""
    chance = random.Random(seed)
    kill_rounds = Counter(chance.choices(range(rounds), k=kills - kills // 8))
    kill_rounds.update(chance.sample(sorted(kill_rounds), kills // 8))
    outage_rounds = chance.sample(range(rounds), outages)
    plan = {
        number: (OUTAGES[index % len(OUTAGES)], chance.uniform(0.1, 1) * outage_seconds)
        for index, number in enumerate(outage_rounds)
    }
    dealt, received, problems = [], [], []
    with ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder))
        cables = {who: stack.enter_context(Cable(broker.port)) for who in ("table", "consumer")}
        settings = settings_of(
            mqtt__url=cables["consumer"].url, mqtt__keepalive_seconds=KEEPALIVE_SECONDS
        )
        consumer = stack.enter_context(consumer_for(settings, from_start=True))
        threading.Thread(target=collect, args=(consumer, received, problems), daemon=True).start()
        table_settings = AT_ONCE | {"mqtt.keepalive_seconds": KEEPALIVE_SECONDS}
        env = {KEY_VARIABLE: "a key for the soak alone"}
        run = stack.enter_context(Run(folder, cables["table"].url, table_settings, env=env))
        floor = Floor(run, stack.enter_context(reading(run.data_dir)), random.Random(seed))
        weather = Weather(broker, cables)
        weather.start()
        try:
            for number in range(rounds):
                if number % ROUNDS_A_SHOE == 0:
                    shoe = chance.sample(DECK * 8, 8 * len(DECK))
                    floor.start_shoe()
                if number in plan:
                    weather.due.put(plan[number])
                cards, result = draw_hand(shoe)
                dealt.append(result)
                floor.deal(cards, kill_rounds[number])
            floor.finish()
        finally:
            weather.due.put(None)
            weather.join()
        floor.read_journal()
        wait_for_last(floor.events[-1], received)
        intact = run.cli("verify").returncode == 0
    return {
        "rounds": rounds,
        "events in the journal": len(floor.events),
        **dict(sorted((floor.tally + weather.tally).items())),
        **Counter(f"consumer: {re.sub('[0-9]+', 'N', problem)}" for problem in problems),
        **compare(floor.events, received, dealt),
        "WRONG: chain broken": int(not intact),
    }


def collect(consumer, received, problems):
    while message := consumer.receive():
        if message.topic == "events":
            received.append(message.body)
        elif message.topic == "problem":
            problems.append(message.body["reason"])


def wait_for_last(last, received):
    """For as long as events keep coming."""
    count, deadline = -1, 0
    while not (received and received[-1] == last):
        if len(received) > count:
            count, deadline = len(received), time.monotonic() + PATIENCE
        if time.monotonic() > deadline:
            return
        time.sleep(0.02)


def compare(journal, received, dealt):
    ids = Counter(event["id"] for event in received)
    results = [
        (data["player"]["cards"], data["banker"]["cards"], data["winner"])
        for data in (event["data"] for event in received if event["type"] == "round.result")
    ]
    return {
        "WRONG: events lost": sum(event["id"] not in ids for event in journal),
        "WRONG: events doubled": len(received) - len(ids),
        "WRONG: events out of order or changed": differences(journal, received),
        "WRONG: results unlike the cards dealt": differences(dealt, results),
    }


def differences(expected, found):
    unlike = sum(one != other for one, other in zip(expected, found, strict=False))
    return unlike + abs(len(expected) - len(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("rounds", 10_000), ("kills", 200), ("outages", 50), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        report = soak(Path(folder), **vars(parser.parse_args()))
    for name, count in (*report.items(), ("seconds", round(time.monotonic() - began))):
        print(f"{count:>7,}  {name}")
    sys.exit(any(count for name, count in report.items() if name.startswith("WRONG")))


if __name__ == "__main__":
    main()
