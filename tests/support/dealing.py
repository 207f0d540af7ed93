"""A table on a virtual clock, in the floor's verbs."""

import msgspec

from table_controller.api import as_json
from table_controller.contract.inputs import Command, Report, Scan, Tick
from table_controller.contract.times import parse_time
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers, layer_of
from table_controller.table.commands.vocabulary import parse_command
from table_controller.table.machine import Table

NOON = parse_time("2026-03-01T12:00:00Z")
NATURAL = "9S 2D KH 5C"  # Player 9, Banker 7
TIE = "6D 6H TC JH"


def setup(settings=None, codes=None):
    """Results wait only when they are `doubtful`, unless a test says otherwise."""
    given = layer_of({"rounds.confirm": "doubtful", **(settings or {})}, "test")
    return configure(Layers(arguments=given).settings(), codes)


class Dealing:
    def __init__(self, settings=None, codes=None):
        self.setup = setup(settings, codes)
        self.table = Table("t", "s", self.setup)
        self.now = NOON
        self.events = []

    def tell(self, told, after=0.0):
        self.now += round(after * 1000)
        self.events += [as_json(event) for event in self.table.apply(told, self.now)]
        return self

    def wait(self, seconds):
        return self.tell(Tick(), seconds)

    def scan(self, payloads, every=1.0, **fields):
        for payload in payloads.split():
            self.tell(Scan(payload, **fields), every)
        return self

    def say(self, text, **fields):
        """Returns why it was refused, if it was."""
        self.tell(Command(*parse_command(text), **{"by": "ann", **fields}))
        return self.table.refusal and str(self.table.refusal)

    def do(self, *commands):
        for text in commands:
            assert self.say(text) is None, self.table.refusal
        return self

    def report(self, kind, **fields):
        return self.tell(Report(kind, **fields), 0.1)

    def to_dealing(self):
        """Opens a round, unless one opens by itself, and lets the bets close."""
        if self.phase == "result":
            self.wait(3)
        if self.phase == "waiting":
            self.do("round")
        self.wait(12)
        assert self.phase == "dealing"
        return self

    def play(self, cards=NATURAL):
        return self.to_dealing().scan(cards)

    def reload(self):
        self.table = Table("t", "s", self.setup, self.table.save())
        return self

    @property
    def state(self):
        return as_json(self.table.document())

    @property
    def phase(self):
        return self.state["phase"]

    @property
    def incident(self):
        return (self.state["incident"] or {}).get("kind")

    @property
    def types(self):
        return [event["type"] for event in self.events]

    def all(self, kind):
        return [event["data"] for event in self.events if event["type"] == kind]

    def last(self, kind):
        return self.all(kind)[-1]

    def public_text(self):
        return msgspec.json.encode([self.events, self.state]).decode()
