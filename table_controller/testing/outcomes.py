"""Finds cards that give the outcome a test asks for, such as "Banker wins with a pair"."""

import random
import re
from collections.abc import Callable, Mapping
from decimal import Decimal

from table_controller.contract.rules import GameRules
from table_controller.errors import InputError
from table_controller.game.calls import Call
from table_controller.game.drawing import Outcome, next_side, outcome_of
from table_controller.game.ways import payout
from table_controller.table.context import view_of_bet

MOST_TRIES = 200_000

_WINNER = re.compile(r"(?:(?P<side>player|banker)(?: wins?)?|tie)\b")
_FEATURE = re.compile(
    r"natural|(?P<total>\d)|(?P<no>no pairs?)"
    r"|(?:(?P<side>player|banker) )?(?:(?P<kind>perfect|coloured|mixed) )?pair"
)
_FILLER = re.compile(r"\b(an?|with|and|on|of)\b|,")

Test = Callable[[Outcome], bool]


def plain_words(wish: str) -> str:
    return " ".join(_FILLER.sub(" ", wish.lower()).split())


def cards_for(
    wish: str, left: Mapping[str, int], game: GameRules, chance: random.Random
) -> list[str]:
    """In scan order, from the cards that are left in the shoe."""
    try:
        tests, bet = _tests(wish), None
    except InputError:
        if (bet := _bet_named(wish, game)) is None:
            raise
        tests = []
    shoe = [card for card, copies in left.items() for _ in range(copies)]
    for _ in range(MOST_TRIES):
        cards = chance.sample(shoe, 6)
        hands: dict[str, list[str]] = {"player": [], "banker": []}
        dealt = 0
        while side := next_side(hands["player"], hands["banker"], game.scan_order):
            hands[side].append(cards[dealt])
            dealt += 1
        outcome = outcome_of(hands["player"], hands["banker"])
        wins = bet is None or Decimal(payout(game.ways[bet], Call.of(*hands.values()))) > 0
        if wins and all(test(outcome) for test in tests):
            return cards[:dealt]
    raise InputError(f"no hand from this shoe gives {wish!r}")


def _bet_named(wish: str, game: GameRules) -> str | None:
    """By its name or its title, as in "lucky_six wins"."""
    words = plain_words(wish).removesuffix(" wins")
    for name in game.bets:
        if words in (name.lower(), plain_words(view_of_bet(game, name).title or name)):
            return name
    return None


def _tests(wish: str) -> list[Test]:
    words = plain_words(wish)
    tests: list[Test] = []
    winner = None
    if (match := _WINNER.match(words)) and not _FEATURE.match(words):
        winner = match["side"]
        tests.append(lambda hand: hand.winner == (winner or "tie"))
        words = words[match.end() :].strip()
    while words and (match := _FEATURE.match(words)):
        tests.append(_feature(match, winner))
        words = words[match.end() :].strip()
    if words:
        raise InputError(
            f"{wish!r} is not understood. Ask as in: 'Player wins', 'a tie', 'Banker wins with a "
            "pair', 'Banker wins on 6', 'a natural 9', 'a perfect pair', 'a defective barcode', "
            "'an overdraw', 'a cancelled round', 'a voided result', 'the last hand', or name a "
            "bet on offer: 'player_bonus wins'"
        )
    return tests


def _feature(match: re.Match[str], winner: str | None) -> Test:
    if match[0] == "natural":
        return lambda hand: hand.natural
    if match["total"]:
        return lambda hand: max(hand.player_total, hand.banker_total) == int(match["total"])
    if match["no"]:
        return lambda hand: not (hand.player_pair or hand.banker_pair)
    sides = [match["side"] or winner] if match["side"] or winner else ["player", "banker"]
    kinds = [match["kind"]] if match["kind"] else ["perfect", "coloured", "mixed"]
    return lambda hand: any(getattr(hand, f"{side}_pair") in kinds for side in sides)
