"""What a dealer calls of a finished hand. These are all the facts on which any bet pays."""

from collections.abc import KeysView, Sequence
from functools import cache
from itertools import combinations, product
from typing import Literal, NamedTuple, Self

from table_controller.game.cards import total
from table_controller.game.drawing import banker_draws, is_natural, player_draws

PairKind = Literal["none", "pair", "perfect"]
PAIR_KINDS: tuple[PairKind, ...] = ("none", "pair", "perfect")


class SideCall(NamedTuple):
    total: int
    cards: int
    pair: PairKind

    @classmethod
    def of(cls, hand: Sequence[str]) -> Self:
        return cls(total(hand), len(hand), _pair_kind(hand[0], hand[1]))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Takes the standard spelling, as in "7/2" or "5/3pp"."""
        return cls(int(text[0]), int(text[2]), PAIR_KINDS[text.count("p")])


class Call(NamedTuple):
    player: SideCall
    banker: SideCall

    @classmethod
    def of(cls, player: Sequence[str], banker: Sequence[str]) -> Self:
        """The hand must be complete."""
        return cls(SideCall.of(player), SideCall.of(banker))

    def __str__(self) -> str:
        return " ".join(
            f"{total}/{cards}{'p' * PAIR_KINDS.index(pair)}" for total, cards, pair in self
        )


@cache
def possible_calls() -> KeysView[Call]:
    """Every call that some hand makes under the drawing rule, in a fixed order."""
    endings = set()
    for player, banker in product(range(10), repeat=2):
        goes_on = not is_natural(player, banker)
        for fifth in range(10) if goes_on and player_draws(player) else [None]:
            for sixth in range(10) if goes_on and banker_draws(banker, fifth) else [None]:
                endings.add((_side_calls(player, fifth), _side_calls(banker, sixth)))
    calls = sorted(Call(*call) for sides in endings for call in product(*sides))
    return dict.fromkeys(calls).keys()


def order_changes_pair(hand: Sequence[str]) -> bool:
    """Whether the same cards in another order would make another kind of pair."""
    return len({_pair_kind(*two) for two in combinations(hand, 2)}) > 1


@cache
def _side_calls(first_two: int, third: int | None) -> tuple[SideCall, ...]:
    kinds = PAIR_KINDS[:1] if first_two % 2 else PAIR_KINDS  # a pair's total is even
    cards = 2 if third is None else 3
    return tuple(SideCall((first_two + (third or 0)) % 10, cards, kind) for kind in kinds)


def _pair_kind(first: str, second: str) -> PairKind:
    return "perfect" if first == second else "pair" if first[0] == second[0] else "none"
