"""The drawing rule as a dealer learns it. It shares nothing with the controller, on purpose."""

from collections.abc import Sequence
from typing import Literal

Side = Literal["player", "banker"]

_POINTS = dict(zip("A23456789TJQK", (1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0), strict=True))

# A row for each of Banker's totals, a column for what Player's third card is worth. D draws.
_BANKER = (
    # 0123456789
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDDDD",
    "DDDDDDDD.D",
    "..DDDDDD..",
    "....DDDD..",
    "......DD..",
    "..........",
)


def points(cards: Sequence[str]) -> int:
    return sum([_POINTS[card[0]] for card in cards]) % 10


def facts(cards: Sequence[str]) -> tuple[int, int, int]:
    """A side's call: its total, its number of cards, and 1 for a pair or 2 for a perfect one."""
    return points(cards), len(cards), (cards[0][0] == cards[1][0]) + (cards[0] == cards[1])


def who_draws(player: Sequence[str], banker: Sequence[str]) -> Side | None:
    if len(banker) < 2:
        return "player" if len(player) == len(banker) else "banker"
    player_two, banker_two = points(player[:2]), points(banker[:2])
    if len(banker) == 3 or max(player_two, banker_two) >= 8:
        return None
    if len(player) == 3:
        return "banker" if _BANKER[banker_two][points(player[2:])] == "D" else None
    if player_two <= 5:
        return "player"
    return "banker" if banker_two <= 5 else None


def winner(player: Sequence[str], banker: Sequence[str]) -> Side | Literal["tie"]:
    lead = points(player) - points(banker)
    return "player" if lead > 0 else "banker" if lead < 0 else "tie"
