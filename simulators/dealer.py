"""A dealer's shift: shuffles, burns, opens rounds, and draws each hand by the rule."""

from random import Random

from simulators import rule
from simulators.actions import ShowCard
from simulators.dealing import Dealing
from simulators.faults import NO_FAULTS, Faults
from simulators.hand import SECONDS_TO_DRAW, Hand
from simulators.house import House
from simulators.manager import Manager
from simulators.mistakes import PAST_THE_LAST_HAND, pace
from simulators.shoe import Card, Shoe
from simulators.steps import IN_PLAY, Dealt, Look, Say, Screen, Steps, Wait, Watch
from simulators.witness import Witness

SECONDS_TO_SHUFFLE = 15
SECONDS_OF_BREAK = 15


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
        # Separate generators, so that the cards do not depend on timing or on mistakes.
        self._timing = Random(f"{seed} timing")
        self._luck = Random(f"{seed} mistakes")
        manager = Manager(look, f"{seed} manager", visitor_seconds)
        self._dealing = Dealing(house, look, manager, self._timing, self._luck, faults.habits)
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
                yield from self._dealing.command("cut")  # the table missed the cutting card
            hand = Hand(self._house, self._shoe, self._kept_card(screen))
            if (last := self._last_hand) and not (last.foreign or last.is_off_rule or last.worn):
                hand.left_lying = last.lying()
            self._hands += 1
            yield from self._dealing.deal(hand, self._faults.plan(hand, self._hands, self._luck))
            yield from hand.witness.plug_in()
            self._last_hand = hand
            yield hand.truth()

    def _kept_card(self, screen: Screen) -> Card | None:
        """Returns the overdrawn card if it opens this hand. A visitor's choice shows on screen."""
        if (last := self._last_hand) is None:
            return None
        on_screen = screen.phase in IN_PLAY and screen.player.cards
        return last.extra if last.keep_extra or on_screen or not screen.bets else None

    def _take_over(self) -> Steps:
        """Cancels any round and shoe that someone else left in progress."""
        while not _is_connected(self._look()):
            yield Watch(_is_connected)
        screen = self._look()
        if screen.incident or screen.phase in IN_PLAY:
            yield Say("cancel", manager=True)
        if screen.round_id and self._look().phase != "shuffling":
            yield from self._start_shoe()

    def _get_ready(self) -> Steps:
        """Works until a round is open, or a card would open one."""
        opens_by_card = not self._house.betting_clock
        while True:
            screen = self._look()
            if screen.incident:
                yield from self._dealing.call_manager(screen, None)
            elif screen.phase == "closed":
                yield Wait(SECONDS_OF_BREAK if self._hands else 0)
                yield from self._dealing.command("open")
            elif screen.phase == "shuffling":
                yield from self._after_last_hand()
            elif screen.shoe != self._shoe_on_screen:
                yield from self._shuffle_and_burn(screen.shoe)
            elif screen.phase == "burning":
                card = self._shoe.draw()  # a scan of the burn was lost
                yield from self._draw_and_scan(ShowCard(card.code, card.face, "burn"))
            elif screen.phase in IN_PLAY or (screen.phase == "waiting" and opens_by_card):
                return
            elif screen.prompt == "open_round":
                yield from self._dealing.command("round")
            else:
                yield _watch_for_change(screen)

    def _after_last_hand(self) -> Steps:
        has_dealt = self._shoe_on_screen == self._look().shoe
        if has_dealt and self._luck.random() < self._faults.past_the_last_hand:
            card = self._shoe.draw()
            yield from self._draw_and_scan(ShowCard(card.code, card.face, "player", 1))
            while (screen := self._look()).incident:
                yield from self._dealing.call_manager(screen, None)
            yield Dealt(None, [], [], (PAST_THE_LAST_HAND,))
        yield Wait(SECONDS_TO_SHUFFLE)
        if self._look().phase == "shuffling":
            yield from self._start_shoe()

    def _start_shoe(self) -> Steps:
        new_cards = self._look().card_change_due
        yield from self._dealing.command("shoe new-cards" if new_cards else "shoe")

    def _shuffle_and_burn(self, number: int) -> Steps:
        house = self._house
        self._shuffles += 1
        self._shoe = Shoe(house, f"{self._seed} shoe {self._shuffles}")
        self._shoe_on_screen, self._last_hand = number, None
        if house.burn == "none" and not house.runs_hand:
            return
        shown = self._shoe.draw()
        yield from self._draw_and_scan(ShowCard(shown.code, shown.face, "burn_shown"))
        for left in range(rule.points([shown.face]) or 10, 0, -1):
            card = self._shoe.draw()
            burned = ShowCard(card.code, card.face, "burn", left)
            yield from Witness(house).see(burned)
            if house.burn == "scanned" or house.runs_hand:
                yield from (burned, Wait(0.05 if house.runs_hand else 0.6))
            elif house.has_witness:
                yield Wait(SECONDS_TO_DRAW)

    def _draw_and_scan(self, shown: ShowCard) -> Steps:
        yield from (*Witness(self._house).see(shown), shown, pace(self._timing))


def _is_connected(screen: Screen) -> bool:
    return all(screen.devices.values())


def _watch_for_change(seen: Screen) -> Watch:
    before = seen.phase, seen.round_id, seen.prompt
    return Watch(lambda screen: (screen.phase, screen.round_id, screen.prompt) != before)
