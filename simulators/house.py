"""The table's setup as the simulated dealer knows it: cards, procedure and reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from simulators.actions import ShowCode
from simulators.steps import Say


@dataclass(frozen=True)
class House:
    codes: Mapping[str, Sequence[str]]  # card or "CUT" -> what is printed on its copies
    decks: int = 8
    unique_codes: bool = False
    burn: str = "none"
    by_hand: bool = False  # the first four cards are scanned P, P, B, B
    betting_clock: bool = True  # without one, the first card opens the round
    seals: bool = False  # the first four cards are read while bets are open
    repeat_seconds: float = 0.4  # an equal code sooner than this is taken for the same card
    driver: str = "serial"
    reads_in_shoe: bool = False  # each card is read once as it is drawn, and none is skipped
    runs_hand: bool = False  # the shoe tells the dealer what to draw, and announces the result
    prefixes: Mapping[str, str] = field(default_factory=dict)  # place -> its scanner's prefix
    command_cards: bool = False  # the dealer's commands are barcodes, not buttons
    takes_calls: bool = False  # the dealer calls each hand, and her screen shows no card
    has_witness: bool = False  # a second reader sees each card as it is drawn
    virtual: bool = False  # no real port or clock, so a stall or another reader can be staged

    @property
    def reads_cutting_card(self) -> bool:
        return self.runs_hand or ("CUT" in self.codes and not self.reads_in_shoe)

    def command(self, text: str) -> Say | ShowCode:
        if self.command_cards:
            return ShowCode("CMD-" + text.upper().replace(" ", "-"))
        return Say(text)
