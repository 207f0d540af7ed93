"""One table's dealer, manager and technician, and the faults that strike their table."""

import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress

from benchmarks.soak.hands import DECK, draw_hand
from benchmarks.soak.pc import KEY, Pc
from table_controller import InputError
from table_controller.client.sender import send_command
from table_controller.table.incidents import INCIDENTS
from tests.support.broker import PATIENCE, wait_until
from tests.support.controller import AT_ONCE, Run, cli
from tests.support.stub_table import settings_of

RULES = {
    "rounds.open": "dealer",
    "rounds.last_bets_seconds": 0,
    "rounds.result_seconds": 0,
    "rounds.confirm": "never",
    "scans.repeat_ms": 0,
}
FAULTS = {  # and how common each is
    "killed": 8,
    "killed twice": 1,
    "frozen": 6,
    "clock stepped": 3,
    "link silent": 5,
    "link cut": 2,
    "PC replaced": 2,
    "PC replaced, and the old one back": 1,
    "copy restored": 1,
    "trial run": 2,
    "replay under its id": 1,
    "practice table under its id": 1,
}
CLOCK_OFFSETS = (0, 0, 3, -3, 40, -40, 3600, -3600)
EARLY_SHARE, EARLY_SHARE_IN_A_FAULT = 0.05, 0.5
ROUNDS_A_SHOE = 60
LOOK_SECONDS = 0.015
CATCH_UP_SECONDS = 5
START_SECONDS = 4 * PATIENCE  # many may start at once, on a busy machine

SIGNS_OF_A_COPY = ("rewound", "trailing", "number_used", "second_ending")


class Interrupted(Exception):
    """The controller was restarted or replaced, so the current wait is abandoned."""


class Staff:
    def __init__(
        self, table, folder, network, server, floor, chance, longest_seconds, betting_seconds
    ):
        self.table, self.pcs, self.tally = table, [], Counter()
        self.known_at = {}  # by round: just before its first card went to the scanner
        self.known_earlier = []  # (round, from, until): a restored copy then opened its id anew
        self.opened_at = {}
        self.dealt = defaultdict(list)  # a restored copy can deal one round's id twice
        self.troubles = []  # when each fault struck
        self._folder, self._network, self._server = folder, network, server
        self._chance, self._longest, self._betting = chance, longest_seconds, betting_seconds
        self._shoe, self._cards = [], []
        self._fault = self._fault_at = self._early_at = self._hand_of = self._typed_at = None
        self._problems_read, self._floor = 0, floor
        self.trials, self._unlisted_since, self._unlisted = [], {}, set()

    @property
    def pc(self):
        return self.pcs[-1]

    def work(self, rounds):
        """`rounds` is shared by all tables, and gives each round's fault or None."""
        self._new_pc()
        for fault in rounds:
            self._play(fault)
        self.tidy_up()

    def tidy_up(self):
        self.pc.look()
        with suppress(Interrupted):
            self._start_anew_if_told()  # a copy may have been put back in the very last round
        self._until_done(lambda: not (self.pc.incident or self.pc.round_id or self._left_over()))

    def go_home(self):
        for pc in self.pcs + self.trials:
            pc.kill()
            pc.run.scanner.__exit__()

    def _play(self, fault):
        chance, opened = self._chance, len(self.opened_at)
        if fault == "copy restored":
            self.pc.copy()
            for _ in range(chance.randint(0, 2)):
                self._play(None)
            opened = len(self.opened_at)
        self._until_done(lambda: len(self.opened_at) > opened, opens=True)
        now = time.monotonic()
        self._fault, self._fault_at = fault, now + chance.uniform(0, self._betting)
        if chance.random() < 0.4:
            self._fault_at = now + self._betting + chance.uniform(0, 0.05)  # among the cards
        if chance.random() < (EARLY_SHARE_IN_A_FAULT if fault else EARLY_SHARE):
            self._early_at = now + chance.uniform(0, 0.6 * self._betting)
            self._fault_at = self._early_at + chance.uniform(-0.3, 0.05)
        self._until_done(lambda: not (self.pc.round_id or self.pc.incident or self._fault))
        self._early_at = None

    def _until_done(self, done, opens=False):
        deadline = time.monotonic() + 3 * START_SECONDS
        while not done():
            assert time.monotonic() < deadline, self._why_stuck()
            with suppress(Interrupted):
                self._act(opens)

    def _act(self, opens):
        """Does the one thing that the screen asks for."""
        pc = self.pc
        if self._start_anew_if_told():
            return
        if pc.incident:
            self._resolve(pc.incident)
        elif pc.round_id:
            self._deal()
        elif left_over := self._left_over():
            self._end_former_round(left_over[0])
        elif opens and (pc.needs_shoe or len(self._shoe) < 8 * len(DECK) - 5 * ROUNDS_A_SHOE):
            if self._command("shoe new-cards", "shoe.started", 1) or not pc.needs_shoe:
                self._shoe = self._chance.sample(DECK * 8, 8 * len(DECK))
        elif not (opens and self._command("round", "round.opened")):
            self._watch(lambda: False, 0.1)

    def _deal(self):
        pc, round_id = self.pc, self.pc.round_id
        if self._hand_of != round_id:
            self._hand_of = round_id
            if round_id in self.known_at and pc.is_copy:
                self.known_earlier.append((round_id, self.known_at.pop(round_id), self._typed_at))
            self.opened_at.setdefault(round_id, time.monotonic())
            self._cards, result = draw_hand(self._shoe)
            self.dealt[round_id].append(result)
        elif not pc.bets_open:
            self._scan(round_id, self._cards[pc.on_felt :])
        elif self._is_early_card_due():
            self._early_at = None
            self.tally["early cards"] += 1
            self._scan(round_id, self._cards[:1])
        else:
            self._watch(lambda: pc.incident or not pc.bets_open or self._is_early_card_due(), 1)

    def _is_early_card_due(self):
        return self._early_at and time.monotonic() >= self._early_at

    def _scan(self, round_id, cards):
        wanted = self.pc.scans + len(cards)
        self.known_at.setdefault(round_id, time.monotonic())
        self.pc.run.scan(*cards)
        self._watch(lambda: self.pc.scans >= wanted)

    def _resolve(self, incident):
        """Picks at random among the remedies that the advice allows for what the manager sees."""
        kind, facts, round_id = incident["kind"], incident["args"], incident["round_id"]
        remedies = {"resume", "cancel", *["rescan"] * INCIDENTS[kind].rescan}
        may_be_seen = (
            facts.get("during_bets", kind == "stalled") or facts.get("rescan") == "after_bets"
        )
        if (may_be_seen and round_id in self.known_at) or kind == "close_unheard":
            remedies = {"cancel"}
        elif kind == "takeover":
            remedies = {"resume" if round_id in self._server.results else "cancel"}
        remedy = self._chance.choice(sorted(remedies))
        self.tally[f"incidents: {kind}, {remedy}"] += 1
        self._command(remedy, "incident.closed")

    def _left_over(self):
        """Unfinished rounds of earlier journals, by the game server or by the floor."""
        own = f".{self.pc.stream}."
        ended = {e["data"].get("round_id") for e in self.pc.events[-20:]}
        return [
            each
            for each in sorted({*self._server.unfinished(self.table), *self._on_the_floor()})
            if own not in each and each not in ended
        ]

    def _on_the_floor(self):
        tile = self._floor.studio.board.get(self.table)
        return {each["round_id"]: each["remedy"] for each in tile.stranded} if tile else {}

    def _end_former_round(self, round_id):
        """As the floor offers. It is the manager's only source, unless it has heard the ending."""
        remedy = self._on_the_floor().get(round_id)
        known = self._floor.studio.history.round(self.table, round_id)
        since = self._unlisted_since.setdefault(round_id, time.monotonic())
        if known and known["outcome"] != "open":  # the game server was away, and is late or lost
            remedy = "void" if time.monotonic() > since + CATCH_UP_SECONDS else None
        elif not remedy and time.monotonic() > since + PATIENCE:
            is_new = round_id not in self._unlisted
            self._unlisted.add(round_id)
            # Its link was down, or it was behind, and the PC was gone before it could ask.
            unheard = "rounds of a lost PC that only the game server heard"
            self.tally[
                f"WRONG in {round_id}: open, and missing from the floor" if known else unheard
            ] += is_new
            remedy = "void"
        settings = settings_of(mqtt__url=self._network.direct_url)
        text = f"void {round_id}" if remedy == "void" else remedy
        with suppress(InputError, ConnectionError):
            if remedy:
                options = {"round_id": round_id, "key": KEY.encode(), "timeout": 3}
                reply = send_command(settings, self.table, text, sender="ana", **options)
                self.tally[f"rounds of a former PC: {remedy}, {reply.code or 'accepted'}"] += 1
        self._watch(lambda: round_id not in self._left_over(), 0.5)

    def _start_anew_if_told(self):
        problems = self._server.problems[self.table][self._problems_read :]
        self._problems_read += len(problems)
        is_copy = self.pc.is_copy and any(each["code"] in SIGNS_OF_A_COPY for each in problems)
        if is_told := is_copy or self.pc.is_displaced:
            self.tally["controllers that had to be given a new folder"] += 1
            self._new_pc()
        return is_told

    def _command(self, text, answer, seconds=PATIENCE):
        """True unless it is refused."""
        seen = self.pc.seen
        answers, refusals = seen[answer], seen["command.refused"]
        self._typed_at = time.monotonic()
        self.pc.run.type(text)
        self._watch(lambda: seen[answer] > answers or seen["command.refused"] > refusals, seconds)
        return seen[answer] > answers

    def _watch(self, done, seconds=PATIENCE):
        began = time.monotonic()
        while (now := time.monotonic()) < began + seconds:
            if self._fault and now >= self._fault_at:
                self._strike()
            self.pc.look()
            if done() or (now > began + 1 and self.pc.is_displaced):
                return
            assert self.pc.run.process.poll() is None or self.pc.is_displaced, self._why_stuck()
            time.sleep(LOOK_SECONDS)
        assert seconds < PATIENCE, self._why_stuck()

    def _strike(self):
        fault, self._fault, chance, pc = self._fault, None, self._chance, self.pc
        if fault == "copy restored" and not pc.has_copy:  # it has been replaced meanwhile
            fault = "killed"
        self.tally[f"faults: {fault}"] += 1
        self.troubles.append(time.monotonic())
        seconds = chance.uniform(0.03, 1) * self._longest
        if fault == "frozen":
            return pc.freeze(seconds)
        if fault == "clock stepped":
            return pc.clock.set(chance.choice(CLOCK_OFFSETS) + chance.uniform(-1, 1))
        if fault.startswith("link"):
            return self._network.fail(self.table, fault.removeprefix("link "), seconds)
        if fault.endswith("under its id"):
            return self._impersonate(fault)
        if fault.startswith("PC replaced"):
            self._new_pc()
            if fault.endswith("back"):
                self._bring_back(pc)
            raise Interrupted
        pc.kill()
        if fault == "copy restored":
            pc.put_copy_back()
            self._hand_of = None
        elif fault == "trial run":
            self.trials.append(trial := self._made_pc(f"trial-{len(self.trials) + 1}"))
            trial.start()
            wait_until(lambda: "is ready" in trial.run.output, "the trial", START_SECONDS)
            trial.kill()
        elif fault == "killed twice":  # the second time as it recovers
            pc.start()
            wait_until(lambda: pc.run.output, "its first word", START_SECONDS)
            time.sleep(chance.uniform(0, 0.02))
            pc.kill()
        self._start(pc)
        raise Interrupted

    def _new_pc(self):
        if self.pcs:
            self.pc.kill()
        self.pcs.append(self._made_pc(f"pc-{len(self.pcs) + 1}"))
        self._shoe = []
        self._start(self.pc)

    def _made_pc(self, name):
        own = {"table.id": self.table, "rounds.betting_seconds": self._betting}
        settings, url = RULES | own | self._network.settings, self._network.url_for(self.table)
        return Pc(self._folder / name, url, settings, self._chance.choice(CLOCK_OFFSETS))

    def _impersonate(self, how):
        """Deals a hand on the live broker, with the live table's id."""
        hand, url = draw_hand(self._chance.sample(DECK, 6))[0], self._network.direct_url
        if how.startswith("replay"):
            cli(
                "replay",
                "-",
                "--broker",
                url,
                "--set",
                f"table.id={self.table}",
                input=" ".join(hand),
            )
            return
        settings = AT_ONCE | {"table.id": self.table, "rounds.need_broker": False}
        folder = tempfile.mkdtemp(dir=self._folder)
        with Run(folder, url, settings, arguments=["--practice"]) as practice:
            practice.scan(*hand)
            practice.wait_output("wins|TIE|!!|STOP")

    def _start(self, pc):
        connections = pc.seen["device.connected"]
        pc.start()
        self._watch(lambda: pc.seen["device.connected"] > connections, START_SECONDS)

    def _bring_back(self, old):
        """Starts the replaced PC again, and tries to finish its round there."""
        old.start()
        wait_until(lambda: "is ready" in old.run.output or old.is_displaced, timeout=START_SECONDS)
        with suppress(BrokenPipeError):
            old.run.type("resume")
        time.sleep(self._betting)
        old.look()  # a commit that the kill cut short shows only once the journal is recovered
        if old.round_id and old.round_id == self._hand_of:
            self.known_at.setdefault(old.round_id, time.monotonic())
            old.run.scan(*self._cards[old.on_felt :])
        time.sleep(0.2)
        self.tally["old PCs that came back and stood down"] += old.is_displaced
        old.kill()

    def _why_stuck(self):
        last = [(event["type"], event["data"].get("reason")) for event in self.pc.events[-5:]]
        said, waiting = self.pc.run.output[-2000:], self._left_over()
        return f"{self.table} is stuck after {last}, with {waiting} left over. It said:\n{said}"
