"""Counts the ordered draws of six cards that end in each call, whether or not all six are used.

It takes many shoes at once, one in each column. With 64-bit integers the counts are exact.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from table_controller.game.calls import PAIR_KINDS, possible_calls
from table_controller.game.cards import DECK, VALUES
from table_controller.game.drawing import banker_draws, is_natural, player_draws

Counts = NDArray[Any]
_Rows = dict[tuple[int, ...], list[tuple[Counts, list[int]]]]

_VALUES = np.arange(10)
_HAS_VALUE = np.array([[VALUES[card] == value for card in DECK] for value in _VALUES])
# For each kind of pair, which cards of one value make at least that kind.
_ALIKE = np.array(
    [
        [[VALUES[one] == VALUES[other] for one in DECK] for other in DECK],
        [[one[0] == other[0] for one in DECK] for other in DECK],
        [[one == other for one in DECK] for other in DECK],
    ]
)


class _Start(NamedTuple):
    """The values of a side's first two cards, in either order."""

    low: int
    high: int
    least_pair: int  # an index into PAIR_KINDS. Better pairs are counted too.


def draws_from(shoe: Mapping[str, int]) -> Counts:
    """For each of `possible_calls`, exactly."""
    return draws_by_call(np.array([[shoe.get(card, 0)] for card in DECK], np.int64))[:, 0]


def draws_by_call(copies: Counts) -> Counts:
    """`copies` has a row for each card of DECK, and the result one for each of `possible_calls`."""
    by_value = _HAS_VALUE @ copies
    # By Player's and Banker's pair, then their third cards (0 or 1), then their totals.
    draws = np.zeros((3, 3, 2, 2, 10, 10, copies.shape[1]), copies.dtype)
    for (player, banker, *pairs), starts in _first_four(copies).items():
        ways, used = (np.array(column, copies.dtype) for column in zip(*starts, strict=True))
        _draw_third_cards(draws[*pairs], player, banker, ways, used, by_value)
    for kind in (0, 1):  # from "at least this pair" to "just this pair"
        draws[kind] -= draws[kind + 1]
        draws[:, kind] -= draws[:, kind + 1]
    places = [
        (*map(PAIR_KINDS.index, (p.pair, b.pair)), p.cards - 2, b.cards - 2, p.total, b.total)
        for p, b in possible_calls()
    ]
    return draws[*zip(*places, strict=True)]


def _starts() -> Iterator[_Start]:
    for low, high in combinations_with_replacement(range(10), 2):
        yield from (_Start(low, high, kind) for kind in range(3 if low == high else 1))


def _first_four(copies: Counts) -> _Rows:
    """Maps both totals and pairs to rows of (ways to deal, cards used of each value)."""
    by_value, alike = _HAS_VALUE @ copies, _ALIKE @ copies
    twos = copies * (alike - 1)
    doubles = _HAS_VALUE @ twos

    def ways(first: _Start, second: _Start) -> Counts:
        if second.low == second.high:
            first, second = second, first  # a double is dealt first, from the whole shoe
        low, high, kind = first
        count = doubles[kind, low] if low == high else 2 * by_value[low] * by_value[high]
        if second.low != second.high:
            one, other = (by_value[value] - first[:2].count(value) for value in second[:2])
            return np.asarray(2 * count * one * other)
        count = count * doubles[second.least_pair, second.low]
        if second.low == low:
            # Two cards out of n alike leave n(n - 1) - (n - 2)(n - 3) = 4n - 6 fewer ways.
            loose, strict = sorted((kind, second.least_pair))
            count -= _HAS_VALUE[low] @ (twos[strict] * (4 * alike[loose] - 6))
        return np.asarray(count)

    rows: _Rows = defaultdict(list)
    for player, banker in product(_starts(), repeat=2):
        used = [0] * 10
        for value in (*player[:2], *banker[:2]):
            used[value] += 1
        totals = (player.low + player.high) % 10, (banker.low + banker.high) % 10
        rows[*totals, player.least_pair, banker.least_pair].append((ways(player, banker), used))
    return rows


def _draw_third_cards(
    draws: Counts, player: int, banker: int, ways: Counts, used: Counts, by_value: Counts
) -> None:
    spare = by_value.sum(0) - 4
    if is_natural(player, banker) or not (player_draws(player) or banker_draws(banker, None)):
        draws[0, 0, player, banker] += ways.sum(0) * spare * (spare - 1)
        return
    by_fifth = ways[:, None] * (by_value - used[:, :, None])
    five_cards = by_fifth.sum(0)
    if not player_draws(player):
        draws[0, 1, player, (banker + _VALUES) % 10] += five_cards * (spare - 1)
        return
    taken = np.tensordot(used, by_fifth, (0, 0))
    for fifth, count in enumerate(five_cards):
        if banker_draws(banker, fifth):
            by_sixth = count * by_value - taken[:, fifth]
            by_sixth[fifth] -= count  # Player has just taken one of this value
            draws[1, 1, (player + fifth) % 10, (banker + _VALUES) % 10] += by_sixth
        else:
            draws[1, 0, (player + fifth) % 10, banker] += count * (spare - 1)
