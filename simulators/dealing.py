"""How a dealer takes one hand from its first card to its result, whatever happens on the way.

The dealer heeds the screen's phase, "Scan again" and incidents, but compares its cards with the
felt only when asked to confirm or when a manager has come. She calls a hand by the felt alone.
"""

from collections.abc import Generator
from random import Random

from simulators.actions import ShowCard
from simulators.habits import Habits
from simulators.hand import Hand
from simulators.house import House
from simulators.manager import RESUMED_UNSEEN, Manager, is_open
from simulators.mistakes import SECONDS_PER_CARD, Mistake, pace
from simulators.steps import BETS_OPEN, IN_PLAY, Look, Say, Screen, Step, Steps, Wait, Watch

SECONDS_TO_COMPARE = 2
SECONDS_TO_CALL = 1
SECONDS_ON_SHOW = 15  # for a visitor to look at both readings
TRIES_AT_A_BARCODE = 4
SCAN_AGAIN = "scan_again"


class Dealing:
    def __init__(
        self,
        house: House,
        look: Look,
        manager: Manager,
        timing: Random,
        luck: Random,
        habits: Habits,
    ) -> None:
        self._house, self._look, self._manager = house, look, manager
        self._timing, self._luck, self._habits = timing, luck, habits

    def deal(self, hand: Hand, mistakes: dict[int, Mistake]) -> Steps:
        """`mistakes` maps a card's index to the mistake to make there, once."""
        house, screen = self._house, self._look()
        earlier_round = None if screen.phase in IN_PLAY else screen.round_id
        if screen.phase in IN_PLAY and hand.agrees_up_to(screen) is None:
            yield from self._compare(hand)  # the last hand's scans ran over into this round
        while True:
            screen = self._look()
            if hand.round_id is None and screen.round_id != earlier_round:
                hand.round_id = screen.round_id
            in_play, cards_left = hand.is_in_play(screen), hand.scanned <= hand.last
            bets_open = in_play and screen.phase in BETS_OPEN
            mistake = mistakes.get(hand.scanned)
            slips_early = mistake is not None and mistake.while_bets_open

            # A shoe that runs the hand must finish it, whatever the screen says.
            must_finish = house.runs_hand and cards_left and hand.scanned and not bets_open
            if screen.incident and not must_finish:
                yield from self._meet_incident(screen, hand)
                if hand.scanned > hand.last and hand.round_id is None:
                    return  # it was given up before a round had opened
            elif in_play and self._is_led_astray(screen, hand):
                yield from self._draw_by_the_screen(hand)
            elif in_play and not cards_left and self._is_time_to_call(screen):
                yield from self._call(hand)
            elif in_play and screen.phase == "confirming" and not house.takes_calls:
                yield Wait(SECONDS_TO_COMPARE)
                yield from self._check_and_confirm(hand)
            elif screen.prompt == SCAN_AGAIN and hand.scanned and not house.reads_in_shoe:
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
                yield from self._report_cut(hand)
            elif mistake and (bets_open or not slips_early):
                hand.mistakes.append(mistakes.pop(hand.scanned).name)
                if mistake.card_is_out:
                    yield from hand.draw()
                yield from mistake.make(hand, self._luck)
                yield pace(self._timing)
            else:
                if hand.next_is_a_twin and house.repeat_seconds >= SECONDS_PER_CARD[0]:
                    yield Wait(house.repeat_seconds)
                yield from hand.scan_next()
                yield pace(self._timing)

    def _is_time_to_call(self, screen: Screen) -> bool:
        """Her hand is complete. She calls even if the screen still wants a card."""
        return self._house.takes_calls and screen.prompt in (
            "call",
            *["deal"] * (not self._house.runs_hand),
        )

    def _call(self, hand: Hand, felt: dict[str, list[str]] | None = None) -> Steps:
        yield Wait(SECONDS_TO_CALL)
        screen = self._look()
        if not (hand.is_in_play(screen) and self._is_time_to_call(screen)):
            return
        hand.asked = True
        if self._habits.confirms_anything:
            yield from self.command("confirm")
        felt = felt or {"player": hand.faces("player"), "banker": hand.faces("banker")}
        text, is_true = self._habits.call(felt["player"], felt["banker"], self._luck)
        yield from self.command(text)
        hand.miscalled = not is_true and not hand.is_in_play(self._look())

    def _is_led_astray(self, screen: Screen, hand: Hand) -> bool:
        """Whether the screen asks for another third card than the rule does, and she obeys it."""
        if not self._habits.follows_screen or hand.scanned < 4 or hand.scanned < hand.out:
            return False
        due = hand.places[hand.scanned][0] if hand.scanned <= hand.last else None
        return screen.prompt in ("deal", "call") and screen.next != due

    def _draw_by_the_screen(self, hand: Hand) -> Steps:
        """She calls the felt as it then lies. If no result comes of that, a manager cancels."""
        hand.is_off_rule = True
        felt: dict[str, list[str]] = {
            side: [card.face for card in cards] for side, cards in hand.lying().items()
        }
        unused = hand.cards[hand.out :]
        while (screen := self._look()).prompt == "deal" and screen.next and hand.is_in_play(screen):
            card = unused.pop(0) if unused else hand.shoe.draw()
            felt[screen.next].append(card.face)
            yield from (ShowCard(card.code, card.face, "extra"), pace(self._timing))
        if max(map(len, felt.values())) <= 3:
            yield from self._call(hand, felt)
        if hand.is_in_play(self._look()):
            hand.needed_manager = True
            yield from (Say("pause"), Wait(5), Say("cancel", manager=True))
        hand.scanned = len(hand.cards)

    def _scan_again(self, hand: Hand) -> Steps:
        for _ in range(TRIES_AT_A_BARCODE):
            yield hand.showing(hand.scanned - 1)
            yield pace(self._timing)
            if self._look().prompt != SCAN_AGAIN:
                return
        yield from self.command("defective")

    def _meet_incident(self, screen: Screen, hand: Hand) -> Steps:
        assert screen.incident is not None
        kind, commands = screen.incident.kind, screen.incident.commands
        may_rescan = "rescan" in commands and not self._house.reads_in_shoe and not hand.worn
        if may_rescan and self._chooses_to_rescan(kind, screen, hand):
            if kind == "witness_disagrees" and self._manager.visitor_seconds:
                yield Wait(SECONDS_ON_SHOW)
            yield from self._rescan(hand)
            return
        by_visitor = yield from self.call_manager(screen, hand)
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

    def _chooses_to_rescan(self, kind: str, screen: Screen, hand: Hand) -> bool:
        if kind == "overdraw" and self._house.takes_calls:
            hand.corrected |= hand.extra is None
            return hand.extra is None  # she knows whether she drew a card too many
        if screen.prompt == "compare":
            differs = hand.agrees_up_to(screen) is None
            hand.corrected |= differs
            return differs
        # After a lost link the message offers both: a rescan, or the manager.
        surely = kind not in RESUMED_UNSEEN or self._manager.visitor_seconds
        return bool(surely) or self._luck.random() < 0.5

    def call_manager(self, screen: Screen, hand: Hand | None) -> Generator[Step, None, bool]:
        """Returns whether someone else settled the incident first."""
        assert screen.incident is not None
        incident = screen.incident.incident
        if hand:
            hand.needed_manager = True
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
        if self._habits.confirms_anything or hand.agrees_up_to(screen) == len(hand.cards):
            hand.scanned = len(hand.cards)
            yield from self.command("confirm")
        else:
            yield from self._compare(hand)

    def _await_result(self, screen: Screen, hand: Hand) -> Steps:
        def has_moved_on(now: Screen) -> bool:
            calls = now.incident is not None or now.prompt == SCAN_AGAIN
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
        yield from self.command("rescan")
        hand.scanned = 0

    def _report_cut(self, hand: Hand) -> Steps:
        shown = ShowCard(self._house.codes.get("CUT", ["CUT"])[0], "CUT")
        if "CUT" in self._house.codes:
            yield from hand.witness.see(shown)
        if self._house.reads_cutting_card:
            yield from (shown, pace(self._timing))
        else:
            yield from self.command("cut")

    def command(self, text: str) -> Steps:
        if self._house.command_cards and text.startswith("call "):
            yield from self._scan_call(text)
        else:
            yield self._house.command(text)
        yield Wait(0.5)

    def _scan_call(self, text: str) -> Steps:
        """From the printed sheet: any pairs, and then a barcode for each side."""
        sides = [*zip("pb", text.split()[1:], strict=True)]
        pairs = [
            f"{name}-{'perfect' if 'pp' in side else 'pair'}" for name, side in sides if "p" in side
        ]
        for code in (*pairs, *(name + side[0] + side[2] for name, side in sides)):
            yield from (self._house.command(f"call {code}"), Wait(0.5))
