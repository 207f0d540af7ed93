"""Whatever the table is told, its promises hold."""

import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from table_controller.contract.inputs import Broker, Link, Report, Scan, Start
from table_controller.table.commands.vocabulary import BARCODES
from tests.game.test_drawing import DRAWS, WORTH
from tests.support.dealing import Dealing, setup

CARDS = st.sampled_from([rank + suit for rank in "A23456789K" for suit in "SH"])
SIDES = st.sampled_from(["player", "banker"])
PLACES = [(side, position) for position in (1, 2, 3) for side in ("player", "banker")]
SETTINGS = st.fixed_dictionaries(
    {
        "game.decks": st.sampled_from([8, 1]),
        "game.scan_order": st.sampled_from(["dealt", "by-hand"]),
        "game.burn": st.sampled_from(["none", "none", "first-card", "scanned"]),
        "game.after_cut": st.sampled_from(["finish-hand", "one-more"]),
        "game.new_shoe": st.sampled_from(["command", "auto"]),
        "rounds.open": st.sampled_from(["auto", "dealer", "first-card"]),
        "rounds.early_cards": st.sampled_from(["refuse", "seal"]),
        "rounds.confirm": st.sampled_from(["doubtful", "always", "never"]),
        "rounds.result_seconds": st.sampled_from([3, 0]),
        "rounds.betting_seconds": st.sampled_from([12, 12, 0]),
        "cards.unique_codes": st.sampled_from([False, False, True]),
    }
)
COMMANDS = st.sampled_from(
    [
        *["round", "resume", "confirm"] * 4,
        *["shoe", "shoe new-cards", "cut", "defective", "dropped 2", "rescan", "pause", "close"],
        *["open", "dealer Mia", "video-lost", "undo", "resume keep", "cancel", "end-shoe"],
        *["void 1", "void 2", "enter 3H", "enter 9S"],
    ]
)
REPORTS = st.builds(
    Report,
    kind=st.sampled_from(Report.__annotations__["kind"].__args__),
    hand=st.none() | SIDES,
    position=st.none() | st.integers(0, 4),
    card=st.none() | CARDS,
    winner=st.sampled_from(["player", "banker", "tie", None]),
    code=st.none() | st.integers(1, 2),
)


def worth(cards):
    return sum(WORTH[card[0]] for card in cards) % 10


def check_result(result):
    player, banker = result["player"]["cards"], result["banker"]["cards"]
    p, b = worth(player[:2]), worth(banker[:2])
    if max(p, b) >= 8:
        assert (len(player), len(banker)) == (2, 2)
    else:
        assert len(player) == 2 + (p <= 5)
        assert len(banker) == 2 + DRAWS[b, str(worth(player[2:])) if p <= 5 else "-"]
    p, b = worth(player), worth(banker)
    assert result["winner"] == ("tie" if p == b else "player" if p > b else "banker")


class AnyInputs(RuleBasedStateMachine):
    floor = None

    @initialize(chosen=SETTINGS)
    def start(self, chosen):
        self.floor = Dealing(chosen)
        self.checked = 0
        self.in_play = self.incident = None
        self.bets_open = self.paused = False
        self.hands = {}
        self.standing = set()
        self.ids = set()

    @rule(cards=st.lists(CARDS, min_size=1, max_size=6), every=st.sampled_from([1, 0.1]))
    def scan_cards(self, cards, every):
        for card in cards:
            self.floor.scan(card, every)
            self.promises_hold()

    @rule(
        payload=CARDS | st.sampled_from(["CUT", "NR", *BARCODES]) | st.text(max_size=4),
        position=st.sampled_from([None, "player", "banker-1", "burn"]),
        once=st.booleans(),
    )
    def scan_anything(self, payload, position, once):
        self.floor.tell(Scan(payload, "scanner", position, once), 0.5)

    @rule(text=COMMANDS)
    def command(self, text):
        self.floor.say(text)

    @rule(pick=st.integers(0, 11))
    def do_what_fits(self, pick):
        state = self.floor.state
        if state["incident"]:
            fits = state["incident"]["commands"]
            self.floor.say(fits[pick % len(fits)].replace("enter", "enter 4D"))
        elif fits := [
            name for name in ("confirm", "round", "shoe new-cards") if name in state["commands"]
        ]:
            self.floor.do(fits[0])
            self.floor.wait(12 * (pick % 2))

    @rule(seconds=st.sampled_from([1, 3, 12, 12, 20, 7200, 86400]))
    def wait(self, seconds):
        self.floor.wait(seconds)

    @rule(report=REPORTS)
    def shoe_reports(self, report):
        self.floor.tell(report, 0.1)

    @rule(
        cards=st.lists(CARDS, min_size=1, max_size=6),
        kind=st.sampled_from(["draw", "disclose"]),
        winner=st.none() | SIDES,
    )
    def shoe_deals(self, cards, kind, winner):
        for card, (side, position) in zip(cards, PLACES, strict=False):
            self.floor.report(kind, hand=side, position=position, card=card)
            self.promises_hold()
        if winner:
            self.floor.report("result", winner=winner)

    @rule(
        news=st.builds(Link, st.just("scanner"), st.booleans()) | st.builds(Broker, st.booleans())
    )
    def link_changes(self, news):
        self.floor.tell(news)

    @rule(down=st.sampled_from([1, 60]), chosen=st.none() | SETTINGS)
    def restart(self, down, chosen):
        before = self.floor.state
        assert self.floor.reload().state == before
        self.floor.tell(Start(), down).tell(Broker(True))
        if chosen:
            self.floor.setup = setup(chosen)
            self.floor.tell(self.floor.setup)

    @invariant()
    def promises_hold(self):
        for event in self.floor.events[self.checked :]:
            self.checked += 1
            assert int(event["sequence"]) == self.checked
            self.follow(event["type"], event["data"])
        state = self.floor.state
        assert self.bets_open == (state["phase"] in ("betting", "last_bets"))
        assert self.incident == (state["incident"] or {}).get("incident")
        if self.bets_open:
            assert not names_a_card(state)
            assert self.floor.table.withheld_from is not None

    def follow(self, kind, data):
        assert not (self.bets_open and names_a_card(data))
        if kind.startswith(("round.", "card.")) and kind not in ("round.opened", "round.voided"):
            assert data["round_id"] == self.in_play
        match kind:
            case "round.opened":
                assert self.in_play is None
                assert data["round_id"] not in self.ids
                self.ids.add(data["round_id"])
                self.in_play, self.bets_open, self.paused = data["round_id"], True, False
                self.hands = {"player": [], "banker": []}
            case "round.bets_closed":
                assert self.bets_open
                self.bets_open = False
            case "card.dealt":
                self.hands[data["hand"]].append(data["card"])
                assert len(self.hands[data["hand"]]) == data["position"]
            case "card.withdrawn":
                self.hands[data["hand"]].pop()
            case "round.result":
                check_result(data)
                assert self.hands == {side: data[side]["cards"] for side in self.hands}
                assert not (self.incident or self.paused)
                self.standing.add(self.in_play)
                self.in_play = None
            case "round.cancelled":
                self.in_play, self.bets_open = None, False
            case "round.voided":
                self.standing.remove(data["round_id"])
            case "round.paused" | "round.resumed":
                assert self.paused == (kind == "round.resumed")
                self.paused = not self.paused
            case "incident.opened":
                assert self.incident is None
                self.incident = data["incident"]
            case "incident.closed":
                assert self.incident == data["incident"]
                self.incident = None
            case "shoe.started" | "shoe.ended":
                assert self.in_play is None

    def teardown(self):
        """From any state, a manager can reach a new round."""
        if self.floor is None:
            return
        floor = self.floor.tell(Broker(True)).tell(Link("scanner", True))
        for command in ("close", "cancel", "end-shoe"):
            floor.say(command)
        floor.do("shoe new-cards", "open")
        if floor.phase == "burning":
            floor.scan("AC 2C" if floor.setup.rules.game.burn == "scanned" else "AC")
        floor.do("round")
        self.promises_hold()
        assert self.in_play


def names_a_card(document):
    return re.search(r"\b[A2-9TJQK][SHDC]\b", str(document))


TestAnyInputs = AnyInputs.TestCase
TestAnyInputs.settings = settings(max_examples=80, stateful_step_count=60)
