"""The third-card rule: who gets the next card, and how a finished hand came out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from table_controller.game.cards import VALUES, Pair, pair_type, total

Side = Literal["player", "banker"]
Winner = Literal["player", "banker", "tie"]
ScanOrder = Literal["dealt", "by-hand"]

FIRST_FOUR: dict[ScanOrder, tuple[Side, ...]] = {
    "dealt": ("player", "banker", "player", "banker"),
    "by-hand": ("player", "player", "banker", "banker"),
}

# Banker's two-card total -> the values of Player's third card against which Banker draws.
BANKER_DRAWS_AGAINST = {
    0: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
    1: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
    2: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
    3: {0, 1, 2, 3, 4, 5, 6, 7, 9},
    4: {2, 3, 4, 5, 6, 7},
    5: {4, 5, 6, 7},
    6: {6, 7},
    7: set(),
}


class Outcome(NamedTuple):
    """What a result says of a hand, beside its cards."""

    player_total: int
    banker_total: int
    natural: bool
    player_pair: Pair | None
    banker_pair: Pair | None

    @property
    def winner(self) -> Winner:
        if self.player_total == self.banker_total:
            return "tie"
        return "player" if self.player_total > self.banker_total else "banker"


def is_natural(player_total: int, banker_total: int) -> bool:
    """Takes the two-card totals."""
    return player_total >= 8 or banker_total >= 8


def player_draws(player_total: int) -> bool:
    return player_total <= 5


def banker_draws(banker_total: int, player_third_value: int | None) -> bool:
    if player_third_value is None:
        return banker_total <= 5
    return player_third_value in BANKER_DRAWS_AGAINST[banker_total]


def next_side(
    player: Sequence[str], banker: Sequence[str], order: ScanOrder = "dealt"
) -> Side | None:
    """Who is owed a card, or None when the hand is complete."""
    dealt = len(player) + len(banker)
    if dealt < 4:
        return FIRST_FOUR[order][dealt]
    if len(banker) == 3:
        return None
    player_total, banker_total = total(player[:2]), total(banker)
    if is_natural(player_total, banker_total):
        return None
    if len(player) == 2 and player_draws(player_total):
        return "player"
    third = VALUES[player[2]] if len(player) == 3 else None
    return "banker" if banker_draws(banker_total, third) else None


def outcome_of(player: Sequence[str], banker: Sequence[str]) -> Outcome:
    """The hand must be complete."""
    player_total, banker_total = total(player), total(banker)
    return Outcome(
        player_total,
        banker_total,
        len(player) + len(banker) == 4 and is_natural(player_total, banker_total),
        pair_type(player[0], player[1]),
        pair_type(banker[0], banker[1]),
    )
