"""Tests whether chance explains the difference between what was dealt and the exact odds."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from math import exp, lgamma, log
from typing import Any

import msgspec

from table_controller.contract.events import BetView
from table_controller.game.cards import DECK, RANKS, SUITS
from table_controller.game.odds import fresh_odds
from table_controller.game.ways import LOSS, MAX_BETS, Condition, Way
from table_controller.report.document import Comparison, Odds
from table_controller.words import Phrase, phrase

OUTCOMES: dict[str, dict[str, Condition]] = {
    **{winner: {"winner": winner} for winner in ("player", "banker", "tie")},
    "natural": {"natural": True},
    **{pair: {pair: ["pair", "perfect"]} for pair in ("player_pair", "banker_pair")},
}
# A fair table is flagged in at most one report in this many. That risk is divided among both
# tails of every comparison (the Bonferroni correction).
FALSE_ALARM_IN = 10_000
COMPARISONS = len(OUTCOMES) + len(RANKS) + len(SUITS) + len(DECK) + MAX_BETS
TAIL = 1 / FALSE_ALARM_IN / COMPARISONS / 2
FEW_RESULTS = 500


class Dealt:
    """Counts the outcomes and cards of one table's results, voided ones aside."""

    def __init__(self) -> None:
        self._by_decks: Counter[int] = Counter()
        self._outcomes: Counter[str] = Counter()
        self._cards: Counter[str] = Counter()
        self._paid: Counter[tuple[int, bytes, tuple[tuple[str, str], ...]]] = Counter()

    def add(self, result: Mapping[str, Any], decks: int, limits: bytes) -> None:
        """`limits` is that field of the round's opening, as JSON."""
        player, banker, outcomes = result["player"], result["banker"], self._outcomes
        self._by_decks[decks] += 1
        outcomes[result["winner"]] += 1
        outcomes["natural"] += result["natural"]
        outcomes["player_pair"] += player["pair"] is not None
        outcomes["banker_pair"] += banker["pair"] is not None
        self._cards.update(player["cards"] + banker["cards"])
        self._paid[decks, limits, tuple(dict(result["payouts"]).items())] += 1

    def against_the_odds(self, table: str) -> Odds | None:
        if not (results := self._by_decks.total()):
            return None
        outcomes = []
        for key in OUTCOMES:
            expected = sum(_chance_of(key, decks) * n for decks, n in self._by_decks.items())
            name = phrase(f"report.count.{key}")
            outcomes.append(_compare(name, self._outcomes[key], results, expected / results))
        ranks = [self._of_cards(rank, "rank", rank=rank.replace("T", "10")) for rank in RANKS]
        suits = [self._of_cards(suit, suit) for suit in SUITS]
        cards = [self._of_cards(card, "card", card=card) for card in DECK]
        bets = self._of_bets()
        odd = [each for each in outcomes + bets + ranks + suits + cards if each.beyond_chance]
        verdict = _verdict(results, odd)
        return Odds(
            table, sorted(self._by_decks), bool(odd), verdict, outcomes, ranks, suits, cards, bets
        )

    def _of_bets(self) -> list[Comparison]:
        """By title. Bets that only repeat one of OUTCOMES are left out."""
        seen, trials, expected = Counter[str](), Counter[str](), defaultdict[str, float](float)
        for (decks, limits, payouts), count in self._paid.items():
            chances = _chances_of_bets(limits, decks)
            for title, chance, paid in (
                (*chances[bet], paid) for bet, paid in payouts if bet in chances
            ):
                seen[title] += count * (paid not in (LOSS, "0"))
                trials[title] += count
                expected[title] += count * chance
        return [
            _compare(phrase("report.count.bet", bet=title), seen[title], n, expected[title] / n)
            for title, n in trials.items()
        ]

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


def _chance_of(outcome: str, decks: int) -> float:
    return float(fresh_odds((Way(outcome, OUTCOMES[outcome], "1"),), decks).win)


@lru_cache(maxsize=64)
def _chances_of_bets(limits: bytes, decks: int) -> dict[str, tuple[str, float]]:
    """Each bet's title and its chance to win. Tables before 2.0 published no ways."""
    chances = {}
    with suppress(msgspec.DecodeError):
        for name, bet in msgspec.json.decode(limits, type=dict[str, BetView]).items():
            winning = [way.when for way in bet.ways if way.pays != "0"]
            if winning and not (len(winning) == 1 and winning[0] in OUTCOMES.values()):
                title = bet.title_code or bet.title or name
                # Only who wins matters here, so a table's odds are never parsed.
                ways = tuple(Way("", way.when, "0" if way.pays == "0" else "1") for way in bet.ways)
                chances[name] = title, float(fresh_odds(ways, decks).win)
    return chances


def _compare(name: Phrase, seen: int, trials: int, chance: float) -> Comparison:
    least, most = trials - _most(trials, 1 - chance), _most(trials, chance)
    return Comparison(name, seen, round(trials * chance, 1), least, most)


@lru_cache(maxsize=64)
def _most(trials: int, chance: float) -> int:
    """The highest count that is not too rare, by the exact binomial distribution."""

    if chance in (0, 1):
        return trials if chance else 0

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
