"""One hand on the felt: its true cards, and how far the dealer has got with them."""

from collections.abc import Sequence

from simulators import rule
from simulators.actions import EndHand, ShowCard
from simulators.house import House
from simulators.rule import Side
from simulators.shoe import Card, Shoe
from simulators.steps import IN_PLAY, Dealt, Error, ReadElsewhere, Screen, Steps, Wait
from simulators.witness import Witness

SECONDS_TO_DRAW = 0.5


class Hand:
    def __init__(self, house: House, shoe: Shoe, kept: Card | None = None) -> None:
        """`kept` is an overdrawn card that the table already holds for this hand."""
        self.house, self.shoe = house, shoe
        self.round_id: str | None = None
        self.kept = int(kept is not None)
        self.scanned = self.kept  # cards the dealer believes scanned
        self.out = self.kept  # cards out of the shoe
        self.cut_before: int | None = None
        self.mistakes: list[str] = []
        self.errors: set[Error] = set()  # scan errors that the mistakes may have caused
        self.witness = Witness(house)
        self._witnessed = self.kept
        self.second_reader_lead: float | None = None  # seconds before the scanner
        self.asked = self.corrected = self.miscalled = self.needed_manager = False
        self.left_lying: dict[Side, list[Card]] = {}  # the cards of the hand before
        self.is_old = self.is_off_rule = False
        self.worn: Card | None = None
        self.foreign: Card | None = None
        self.stray: Card | None = None
        self.extra: Card | None = None
        self.keep_extra = False
        self._lay({"player": [kept] if kept else [], "banker": []})

    @property
    def last(self) -> int:
        return len(self.cards) - 1

    @property
    def next_is_a_twin(self) -> bool:
        return self.cards[self.scanned] in self.cards[: self.scanned]

    def showing(self, index: int) -> ShowCard:
        card, (side, position) = self.cards[index], self.places[index]
        prefixes = self.house.prefixes
        prefix = prefixes and (prefixes.get(f"{side}-{position}") or prefixes.get(side))
        return ShowCard((prefix or "") + card.code, card.face, side, position, card is self.worn)

    def draw(self) -> Steps:
        """Takes cards from the shoe, past the witness, until the next one to scan is out."""
        if not self.house.has_witness:
            return
        as_dealt = [place for place in _AS_DEALT if place in self.places]
        for count, place in enumerate(
            as_dealt[self._witnessed : as_dealt.index(self.places[self.scanned]) + 1]
        ):
            if count:
                yield Wait(SECONDS_TO_DRAW)
            card = self.cards[self.places.index(place)]
            self._witnessed += 1
            yield from self.witness.read(ShowCard(card.code, card.face, *place))
            if self._witnessed > self.last:
                yield from self.witness.see(self._ending())

    def scan_next(self) -> Steps:
        yield from self.draw()
        if self.second_reader_lead is not None and self.scanned >= self.out:
            self.errors.add(("added", self.cards[self.scanned].face))
            yield from (ReadElsewhere(self.showing(self.scanned)), Wait(self.second_reader_lead))
        yield self.showing(self.scanned)
        yield from self.move_on()

    def move_on(self) -> Steps:
        """Advances, as the dealer believes that the card was scanned."""
        self.scanned += 1
        self.out = max(self.out, self.scanned)
        if self.house.runs_hand and self.scanned > self.last:
            yield self._ending()

    def _ending(self) -> EndHand:
        player, banker = self.faces("player"), self.faces("banker")
        pairs = player[0][0] == player[1][0], banker[0][0] == banker[1][0]
        return EndHand(rule.winner(player, banker), *pairs)

    def faces(self, side: Side, count: int = 6) -> list[str]:
        placed = zip(self.cards[:count], self.places, strict=False)
        return [card.face for card, place in placed if place[0] == side]

    def is_in_play(self, screen: Screen) -> bool:
        return screen.round_id == self.round_id and screen.phase in IN_PLAY

    def agrees_up_to(self, screen: Screen) -> int | None:
        """Returns how many cards the screen shows, or None if any is wrong."""
        count = len(screen.player.cards) + len(screen.banker.cards)
        player, banker = self.faces("player", count), self.faces("banker", count)
        same = _alike(screen.player.cards, player) and _alike(screen.banker.cards, banker)
        return count if same else None

    def take_from(self, screen: Screen) -> None:
        """Adopts the screen's cards as the truth, since a visitor may have typed any card."""
        shown = {"player": screen.player.cards, "banker": screen.banker.cards}
        count = sum(map(len, shown.values()))
        cards: dict[Side, list[Card]] = {"player": [], "banker": []}
        for card, (side, position) in zip(self.cards, self.places, strict=True):
            face = (*shown[side], None, None, None)[position - 1] or card.face
            if position <= max(2, len(shown[side])):
                cards[side].append(card if face == card.face else self._printed(face))
        self._lay(cards)
        self.scanned = self.out = count

    def truth(self) -> Dealt:
        player, banker = self.faces("player"), self.faces("banker")
        stray = self.stray.face if self.stray else None
        mistakes = (*self.mistakes, *filter(None, [self.witness.mistake]))
        alike = not self.errors.isdisjoint(self.witness.errors)
        alike = alike or self.miscalled or self.is_off_rule
        flags = alike, self.is_old, self.needed_manager, self.is_off_rule
        return Dealt(
            self.round_id, player, banker, mistakes, self.asked, self.corrected, stray, *flags
        )

    def lying(self) -> dict[Side, list[Card]]:
        """The cards that are out, by side."""
        placed = [*zip(self.cards[: self.out], self.places, strict=False)]
        return {
            side: [card for card, place in placed if place[0] == side]
            for side in ("player", "banker")
        }

    def take_for_new(self) -> None:
        """The cards of the hand before are played again, and this hand's stay in the shoe."""
        for card in reversed(self.cards):
            self.shoe.slip_in(card, 0)
        self.is_old = True
        self._lay({side: [*cards] for side, cards in self.left_lying.items()})

    def _printed(self, face: str) -> Card:
        return Card(face, self.house.codes[face][0])

    def _lay(self, cards: dict[Side, list[Card]]) -> None:
        player, banker = ([card.face for card in cards[side]] for side in cards)
        while side := rule.who_draws(player, banker):
            cut_was_out = self.shoe.cut_is_out
            cards[side].append(card := self.shoe.draw())
            if self.shoe.cut_is_out and not cut_was_out:
                self.cut_before = len(player) + len(banker)
            (player if side == "player" else banker).append(card.face)
        order = _BY_HAND if self.house.by_hand else _AS_DEALT
        self.places = [place for place in order if place[1] <= len(cards[place[0]])]
        self.cards = [cards[side][position - 1] for side, position in self.places]


_Places = tuple[tuple[Side, int], ...]
_THIRD_CARDS: _Places = (("player", 3), ("banker", 3))
_AS_DEALT: _Places = (("player", 1), ("banker", 1), ("player", 2), ("banker", 2), *_THIRD_CARDS)
_BY_HAND: _Places = (("player", 1), ("player", 2), ("banker", 1), ("banker", 2), *_THIRD_CARDS)


def _alike(shown: Sequence[str | None], true: Sequence[str]) -> bool:
    """A card that the screen shows face down could be any."""
    return len(shown) == len(true) and all(a in (None, b) for a, b in zip(shown, true, strict=True))
