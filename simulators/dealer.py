"""A dealer who follows the procedure, and draws by the cards on the felt.

The dealer heeds the screen's phase, "Scan again" and incidents, but compares its cards with the
felt only when asked to confirm or when an incident calls for it. So a skipped scan goes unnoticed.
"""

from collections.abc import Generator
from random import Random

from simulators import rule
from simulators.actions import ShowCard
from simulators.hand import Hand
from simulators.house import House
from simulators.manager import RESUMED_UNSEEN, Manager, is_open
from simulators.mistakes import NO_FAULTS, PAST_THE_LAST_HAND, SECONDS_PER_CARD, Faults, pace
from simulators.shoe import Card, Shoe
from simulators.steps import BETS_OPEN, IN_PLAY, Dealt, Look, Say, Screen, Step, Steps, Wait, Watch

SECONDS_TO_SHUFFLE = 15
SECONDS_TO_COMPARE = 2
SECONDS_OF_BREAK = 15
TRIES_AT_A_BARCODE = 4
SCAN_AGAIN = "Scan again"


class Dealer:
    def __init__(
        self,
        house: House,
        look: Look,
        seed: int | str,
        faults: Faults = NO_FAULTS,
        visitor_seconds: float = 0,
    ) -> None:
        self._house, self._look, self._seed, self._faults = house, look, seed, faults
        self._manager = Manager(look, f"{seed} manager", visitor_seconds)
        # Each has its own numbers, so that the cards do not depend on timing or on mistakes.
        self._timing = Random(f"{seed} timing")
        self._luck = Random(f"{seed} mistakes")
        self._shuffles = self._hands = 0
        self._shoe_on_screen: int | None = None
        self._last_hand: Hand | None = None

    def work(self) -> Steps:
        """Deals for ever. `Dealt` follows each hand."""
        yield from self._take_over()
        while True:
            yield from self._get_ready()
            screen = self._look()
            if self._shoe.cut_is_out and not screen.last_hand:
                yield from self._command("cut")  # it came out, and the table never heard of it
            hand = Hand(self._house, self._shoe, self._kept_card(screen))
            yield from self._deal(hand)
            self._last_hand = hand
            yield hand.truth()

    def _kept_card(self, screen: Screen) -> Card | None:
        """The overdrawn card, if it opens this hand. Only the screen tells what a visitor chose."""
        if (last := self._last_hand) is None:
            return None
        on_screen = screen.phase in IN_PLAY and screen.player.cards
        return last.extra if last.keep_extra or on_screen or not screen.bets else None

    def _take_over(self) -> Steps:
        """Cards that someone else was dealing are not ours to go on with."""
        while not _is_connected(self._look()):
            yield Watch(_is_connected)
        screen = self._look()
        if screen.incident or screen.phase in IN_PLAY:
            yield Say("cancel", manager=True)
        if screen.round_id and self._look().phase != "shuffling":
            yield from self._start_shoe()

    def _get_ready(self) -> Steps:
        """Until a round is open, or a card would open one."""
        opens_by_card = not self._house.betting_clock
        while True:
            screen = self._look()
            if screen.incident:
                yield from self._call_manager(screen, None)
            elif screen.phase == "closed":
                yield Wait(SECONDS_OF_BREAK if self._hands else 0)
                yield from self._command("open")
            elif screen.phase == "shuffling":
                yield from self._after_last_hand()
            elif screen.shoe != self._shoe_on_screen:
                yield from self._shuffle_and_burn(screen.shoe)
            elif screen.phase == "burning":
                card = self._shoe.draw()  # a scan of the burn was lost
                yield from (ShowCard(card.code, card.face, "burn"), pace(self._timing))
            elif screen.phase in IN_PLAY or (screen.phase == "waiting" and opens_by_card):
                return
            elif screen.instruction == "Open a round":
                yield from self._command("round")
            else:
                yield _watch_for_change(screen)

    def _after_last_hand(self) -> Steps:
        has_dealt = self._shoe_on_screen == self._look().shoe
        if has_dealt and self._luck.random() < self._faults.past_the_last_hand:
            card = self._shoe.draw()
            yield ShowCard(card.code, card.face, "player", 1)
            yield pace(self._timing)
            while (screen := self._look()).incident:
                yield from self._call_manager(screen, None)
            yield Dealt(None, [], [], PAST_THE_LAST_HAND)
        yield Wait(SECONDS_TO_SHUFFLE)
        if self._look().phase == "shuffling":
            yield from self._start_shoe()

    def _start_shoe(self) -> Steps:
        yield from self._command("shoe new-cards" if self._look().card_change_due else "shoe")

    def _shuffle_and_burn(self, number: int) -> Steps:
        house = self._house
        self._shuffles += 1
        self._shoe = Shoe(house, f"{self._seed} shoe {self._shuffles}")
        self._shoe_on_screen, self._last_hand = number, None
        if house.burn == "none" and not house.runs_hand:
            return
        shown = self._shoe.draw()
        yield from (ShowCard(shown.code, shown.face, "burn_shown"), pace(self._timing))
        for left in range(rule.points([shown.face]) or 10, 0, -1):
            card = self._shoe.draw()
            if house.burn == "scanned" or house.runs_hand:
                yield ShowCard(card.code, card.face, "burn", left)
                yield Wait(0.05 if house.runs_hand else 0.6)

    def _deal(self, hand: Hand) -> Steps:
        house, screen = self._house, self._look()
        self._hands += 1
        mistake = self._faults.pick(house, self._hands, self._luck)
        at_card = mistake.at_card(hand, self._luck) if mistake else None
        earlier_round = None if screen.phase in IN_PLAY else screen.round_id
        if screen.phase in IN_PLAY and hand.agrees_up_to(screen) is None:
            yield from self._compare(hand)  # the last hand's scans ran over into this round
        while True:
            screen = self._look()
            if hand.round_id is None and screen.round_id != earlier_round:
                hand.round_id = screen.round_id
            in_play, cards_left = hand.is_in_play(screen), hand.scanned <= hand.last
            bets_open = in_play and screen.phase in BETS_OPEN
            slips = mistake is not None and at_card == hand.scanned and not hand.mistake
            slips_early = slips and mistake is not None and mistake.while_bets_open

            # A shoe that runs the hand wants it finished, whatever our screen says.
            must_finish = house.runs_hand and cards_left and hand.scanned and not bets_open
            if screen.incident and not must_finish:
                yield from self._meet_incident(screen, hand)
                if hand.scanned > hand.last and hand.round_id is None:
                    return  # it was given up before a round had opened
            elif in_play and screen.phase == "confirming":
                yield Wait(SECONDS_TO_COMPARE)
                yield from self._check_and_confirm(hand)
            elif screen.instruction == SCAN_AGAIN and hand.scanned and not house.reads_in_shoe:
                yield from self._scan_again(hand)
            elif bets_open and not (slips_early or (house.seals and hand.scanned < 4)):
                yield Watch(lambda screen: screen.incident or screen.phase not in BETS_OPEN)
                yield Wait(0.4)
            elif hand.round_id and not in_play and not (cards_left and screen.winner):
                return
            elif not cards_left:
                yield from self._await_result(screen, hand)
            elif hand.cut_before == hand.scanned:
                hand.cut_before = None
                yield from self._report_cut()
            elif slips and mistake and (bets_open or not slips_early):
                hand.mistake = mistake.name
                yield from mistake.make(hand, self._luck)
                yield pace(self._timing)
            else:
                if hand.next_is_a_twin and house.repeat_seconds >= SECONDS_PER_CARD[0]:
                    yield Wait(house.repeat_seconds)
                yield from hand.scan_next()
                yield pace(self._timing)

    def _scan_again(self, hand: Hand) -> Steps:
        for _ in range(TRIES_AT_A_BARCODE):
            yield hand.showing(hand.scanned - 1)
            yield pace(self._timing)
            if self._look().instruction != SCAN_AGAIN:
                return
        yield from self._command("defective")

    def _meet_incident(self, screen: Screen, hand: Hand) -> Steps:
        assert screen.incident is not None
        kind, commands = screen.incident.kind, screen.incident.commands
        may_rescan = "rescan" in commands and not self._house.reads_in_shoe and not hand.worn
        # After a lost link the message offers both: a rescan, or the manager.
        if may_rescan and (kind == "card_timeout" or self._luck.random() < 0.5):
            yield from self._rescan(hand)
            return
        by_visitor = yield from self._call_manager(screen, hand)
        screen = self._look()
        if hand.round_id is None and screen.phase in IN_PLAY:
            hand.round_id = screen.round_id  # a typed card has opened it
        if hand.round_id is None and screen.phase == "waiting" and not hand.foreign:
            hand.scanned = hand.kept
        elif not hand.is_in_play(screen):
            hand.scanned = len(hand.cards)
        elif by_visitor and kind == "defective_barcode":
            hand.worn = hand.foreign = None
            hand.take_from(screen)
        elif not (screen.incident or self._house.runs_hand or kind in RESUMED_UNSEEN):
            yield from self._compare(hand)

    def _call_manager(self, screen: Screen, hand: Hand | None) -> Generator[Step, None, bool]:
        """Returns whether someone else settled the incident first."""
        assert screen.incident is not None
        incident = screen.incident.incident
        yield from self._manager.come_over(incident)
        if not is_open(incident, screen := self._look()):
            return True
        yield from self._manager.settle(screen, hand)
        yield Wait(1)
        return False

    def _check_and_confirm(self, hand: Hand) -> Steps:
        screen = self._look()
        if screen.incident or screen.phase != "confirming":
            return
        hand.asked = True
        if hand.agrees_up_to(screen) == len(hand.cards):
            hand.scanned = len(hand.cards)
            yield from self._command("confirm")
        else:
            yield from self._compare(hand)

    def _await_result(self, screen: Screen, hand: Hand) -> Steps:
        def has_moved_on(now: Screen) -> bool:
            calls = now.incident is not None or now.instruction == SCAN_AGAIN
            return calls or (now.phase, now.round_id) != (screen.phase, screen.round_id)

        yield Watch(has_moved_on)
        if not has_moved_on(self._look()):  # there is no card timeout
            hand.corrected = True
            yield from self._compare(hand)

    def _compare(self, hand: Hand) -> Steps:
        agreed = hand.agrees_up_to(self._look())
        hand.corrected |= agreed is None
        if self._house.reads_in_shoe:
            if agreed is None or agreed < hand.out or self._house.runs_hand:
                yield from self._manager.correct(hand)
        elif agreed is None:
            yield from self._rescan(hand)
        else:
            hand.scanned = agreed

    def _rescan(self, hand: Hand) -> Steps:
        yield from self._command("rescan")
        hand.scanned = 0

    def _report_cut(self) -> Steps:
        if self._house.reads_cutting_card:
            yield ShowCard(self._house.codes.get("CUT", ["CUT"])[0], "CUT")
            yield pace(self._timing)
        else:
            yield from self._command("cut")

    def _command(self, text: str) -> Steps:
        yield self._house.command(text)
        yield Wait(0.5)


def _is_connected(screen: Screen) -> bool:
    return all(screen.devices.values())


def _watch_for_change(seen: Screen) -> Watch:
    before = seen.phase, seen.round_id, seen.instruction
    return Watch(lambda screen: (screen.phase, screen.round_id, screen.instruction) != before)
