"""Tests whether chance explains the difference between what was dealt and the exact odds."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from math import exp, lgamma, log
from typing import Any

from table_controller.game.cards import DECK, RANKS, SUITS
from table_controller.game.odds import draws_by_pairs, draws_by_totals, fresh_shoe
from table_controller.report.document import Comparison, Odds
from table_controller.words import Phrase, phrase

OUTCOMES = ("player", "banker", "tie", "natural", "player_pair", "banker_pair")
# A fair table is flagged in at most one report in this many. That risk is divided among both
# tails of every comparison (the Bonferroni correction).
FALSE_ALARM_IN = 10_000
COMPARISONS = len(OUTCOMES) + len(RANKS) + len(SUITS) + len(DECK)
TAIL = 1 / FALSE_ALARM_IN / COMPARISONS / 2
FEW_RESULTS = 500


class Dealt:
    """Counts the outcomes and cards of one table's results, voided ones aside."""

    def __init__(self) -> None:
        self._by_decks: Counter[int] = Counter()
        self._outcomes: Counter[str] = Counter()
        self._cards: Counter[str] = Counter()

    def add(self, result: Mapping[str, Any], decks: int) -> None:
        player, banker, outcomes = result["player"], result["banker"], self._outcomes
        self._by_decks[decks] += 1
        outcomes[result["winner"]] += 1
        outcomes["natural"] += result["natural"]
        outcomes["player_pair"] += player["pair"] is not None
        outcomes["banker_pair"] += banker["pair"] is not None
        self._cards.update(player["cards"] + banker["cards"])

    def against_the_odds(self, table: str) -> Odds | None:
        if not (results := self._by_decks.total()):
            return None
        outcomes = []
        for key in OUTCOMES:
            expected = sum(_chances(decks)[key] * n for decks, n in self._by_decks.items())
            name = phrase(f"report.count.{key}")
            outcomes.append(_compare(name, self._outcomes[key], results, expected / results))
        ranks = [self._of_cards(rank, "rank", rank=rank.replace("T", "10")) for rank in RANKS]
        suits = [self._of_cards(suit, suit) for suit in SUITS]
        cards = [self._of_cards(card, "card", card=card) for card in DECK]
        odd = [each for each in outcomes + ranks + suits + cards if each.beyond_chance]
        verdict = _verdict(results, odd)
        return Odds(
            table, sorted(self._by_decks), bool(odd), verdict, outcomes, ranks, suits, cards
        )

    def _of_cards(self, part: str, key: str, **args: str) -> Comparison:
        """Cards from a shoe vary less than independent draws do, so the test is conservative."""
        faces = [card for card in DECK if part in card]
        seen = sum(self._cards[card] for card in faces)
        name = phrase(f"report.count.{key}", **args)
        return _compare(name, seen, self._cards.total(), len(faces) / len(DECK))


def _verdict(results: int, odd: list[Comparison]) -> Phrase:
    counted = {"count": results, "results": f"{results:,}"}
    if not odd:
        return phrase(f"report.verdict.{'few' if results < FEW_RESULTS else 'chance'}", **counted)
    named = [
        phrase(
            "report.verdict.odd",
            name=c.name.as_fact,
            seen=f"{c.seen:,}",
            expected=f"{c.expected:,.0f}",
        )
        for c in odd[:3]
    ]
    named += [phrase("report.verdict.more", count=len(odd) - 3)] * (len(odd) > 3)
    facts = [each.as_fact for each in named]
    return phrase("report.verdict.beyond", odd=facts, reports=f"{FALSE_ALARM_IN:,}", **counted)


@cache
def _chances(decks: int) -> dict[str, float]:
    shoe, ways = fresh_shoe(decks), Counter[str]()
    totals = draws_by_totals(shoe)
    for outcome, count in totals.items():
        ways[outcome.winner] += count
        ways["natural"] += count * outcome.natural
    for outcome, count in draws_by_pairs(shoe).items():
        ways["player_pair"] += count * (outcome.player_pair is not None)
        ways["banker_pair"] += count * (outcome.banker_pair is not None)
    return {key: ways[key] / totals.total() for key in OUTCOMES}


def _compare(name: Phrase, seen: int, trials: int, chance: float) -> Comparison:
    least, most = trials - _most(trials, 1 - chance), _most(trials, chance)
    return Comparison(name, seen, round(trials * chance, 1), least, most)


@lru_cache(maxsize=64)
def _most(trials: int, chance: float) -> int:
    """The highest count that is not too rare, by the exact binomial distribution."""

    def too_rare(count: int) -> bool:
        return sum(_chances_from(count, trials, chance)) < TAIL

    return bisect_left(range(trials + 1), True, lo=int(trials * chance), key=too_rare) - 1


def _chances_from(count: int, trials: int, chance: float) -> Iterator[float]:
    """Yields the probability of this count and of each higher one, until they are negligible."""
    ways = lgamma(trials + 1) - lgamma(count + 1) - lgamma(trials - count + 1)
    term = exp(ways + count * log(chance) + (trials - count) * log(1 - chance))
    while term > TAIL * 1e-9:
        yield term
        term *= (trials - count) / (count + 1) * chance / (1 - chance)
        count += 1
