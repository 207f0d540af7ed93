"""A shift manager who does what an incident's message says, and no more."""

from random import Random

from simulators.hand import Hand
from simulators.shoe import Card
from simulators.steps import IN_PLAY, Look, Say, Screen, Steps, Wait, Watch

SECONDS_TO_WALK_OVER = (4, 12)
LONGEST_HAND = 6
# Resumed without checking the cards, so a scan lost meanwhile goes unnoticed.
RESUMED_UNSEEN = ("manual", "device_lost", "restarted")
CARD_WAS_SEEN = ("early_card", "stalled")


class Manager:
    def __init__(self, look: Look, seed: str, visitor_seconds: float = 0) -> None:
        """A visitor has `visitor_seconds` to settle an incident first."""
        self._look = look
        self._rng = Random(seed)
        self.visitor_seconds = visitor_seconds

    def come_over(self, incident: str) -> Steps:
        if self.visitor_seconds:
            yield Watch(lambda screen: not is_open(incident, screen), self.visitor_seconds)
        else:
            yield Wait(self._rng.uniform(*SECONDS_TO_WALK_OVER))

    def settle(self, screen: Screen, hand: Hand | None) -> Steps:
        assert screen.incident is not None
        kind, commands = screen.incident.kind, screen.incident.commands
        if hand is None or (hand.round_id is None and screen.phase not in IN_PLAY):
            yield from self._between_hands(screen, hand)
        elif not hand.is_in_play(screen):
            yield from self._after_the_result(screen, hand)
        elif self._cannot_be_put_right(kind, hand):
            yield _order("cancel")
        elif kind == "defective_barcode" and hand.worn and "enter" in commands:
            yield from self._enter(hand.worn)
        elif self._keeps_the_extra_card(screen, hand):
            yield _order("resume keep")
        else:
            yield _order("resume")

    def correct(self, hand: Hand) -> Steps:
        """Makes the screen match the felt, where cards cannot be read a second time."""
        if hand.house.runs_hand:
            yield _order("cancel")
            return
        for _ in range(LONGEST_HAND):
            if hand.agrees_up_to(self._look()) is None:
                yield _order("undo")
        for card in hand.cards[hand.agrees_up_to(self._look()) or 0 : hand.out]:
            yield Wait(2)
            if hand.is_in_play(self._look()):
                yield from self._enter(card)
        hand.scanned = hand.out

    def _enter(self, card: Card) -> Steps:
        before = self._look()
        yield _order(f"enter {card.face}")
        now = self._look()
        same_cards = (now.player, now.banker) == (before.player, before.banker)
        if same_cards and (now.incident, now.round_id) == (before.incident, before.round_id):
            yield _order("cancel")  # refused: the shoe's count has no copy of that card left

    def _cannot_be_put_right(self, kind: str, hand: Hand) -> bool:
        if (
            hand.foreign
            or hand.is_old
            or kind in ("impossible_card", "device_disagrees", "stalled")
        ):
            return True
        return kind == "early_card" and self._rng.random() < 0.2

    def _keeps_the_extra_card(self, screen: Screen, hand: Hand) -> bool:
        assert screen.incident is not None
        # After another mistake, the card that the table would keep may not be the extra one.
        is_plain = hand.extra is not None and len(hand.mistakes) == 1
        may = is_plain and "resume keep" in screen.incident.commands
        hand.keep_extra = may and self._rng.random() < 0.5
        return hand.keep_extra

    def _between_hands(self, screen: Screen, hand: Hand | None) -> Steps:
        assert screen.incident is not None
        if hand and hand.foreign:
            yield _order("end-shoe")
        elif hand and hand.worn and "enter" in screen.incident.commands:
            yield from self._enter(hand.worn)
        else:
            cards_are_out = screen.player.cards or screen.incident.kind in CARD_WAS_SEEN
            yield _order("cancel" if screen.phase in IN_PLAY and cards_are_out else "resume")

    def _after_the_result(self, screen: Screen, hand: Hand) -> Steps:
        if screen.round_id != hand.round_id:  # the table has gone on to the next round
            if hand.scanned <= hand.last:
                yield _order(f"void {hand.round_id}")
            yield from self._between_hands(screen, None)
        elif screen.winner and hand.agrees_up_to(screen) != len(hand.cards):
            yield _order(f"void {hand.round_id}")
            yield _order("resume")
        else:
            yield _order("resume keep" if self._keeps_the_extra_card(screen, hand) else "resume")


def is_open(incident: str, screen: Screen) -> bool:
    return screen.incident is not None and screen.incident.incident == incident


def _order(text: str) -> Say:
    return Say(text, manager=True)
