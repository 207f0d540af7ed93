"""Checks a result against its own cards, and its payouts against the published ways."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import msgspec

from table_controller.contract.events import BetView, HandResult
from table_controller.game.bets import BETS, priced
from table_controller.game.calls import Call
from table_controller.game.cards import DECK
from table_controller.game.drawing import next_side, outcome_of
from table_controller.game.ways import payout
from table_controller.words import Phrase, refusal

_PAYOUT = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_QUOTED_CHARACTERS = 64


class _Result(msgspec.Struct):
    winner: str
    natural: bool
    player: HandResult
    banker: HandResult
    payouts: dict[str, Any]


def fault_in(result: Mapping[str, Any], limits: Mapping[str, Any] | None = None) -> Phrase | None:
    """Why a `round.result` event must not be paid. `limits` is the field of `state`."""
    try:
        said = msgspec.convert(result.get("data"), _Result)
    except msgspec.ValidationError as error:
        return refusal("result_unreadable", cause=str(error)[:200])
    player, banker = said.player.cards, said.banker.cards
    if not _follows_the_rule({"player": player, "banker": banker}):
        return refusal("result_breaks_rule")
    made = outcome_of(player, banker)
    for field, published, true in (
        ("player.total", said.player.total, made.player_total),
        ("banker.total", said.banker.total, made.banker_total),
        ("winner", said.winner, made.winner),
        ("natural", said.natural, made.natural),
        ("player.pair", said.player.pair, made.player_pair),
        ("banker.pair", said.banker.pair, made.banker_pair),
    ):
        if published != true:
            return refusal(
                "result_not_its_cards", field=field, said=_json(published), true=_json(true)
            )
    for bet, paid in said.payouts.items():
        if not (isinstance(paid, str) and _PAYOUT.fullmatch(paid) and Decimal(paid) >= -1):
            return refusal("payout_malformed", bet=_json(bet), said=_json(paid))
        if limits and bet in limits and (why := _fault_in_payout(bet, paid, limits[bet], said)):
            return why
    return None


def _follows_the_rule(hands: dict[str, list[str]]) -> bool:
    dealt: dict[str, list[str]] = {"player": [], "banker": []}
    while side := next_side(dealt["player"], dealt["banker"]):
        card = hands[side][len(dealt[side]) :][:1]
        if not card or card[0] not in DECK:
            return False
        dealt[side] += card
    return dealt == hands


def _fault_in_payout(bet: str, paid: str, terms: object, said: _Result) -> Phrase | None:
    try:
        view = msgspec.convert(terms, BetView)
        ways = view.ways or priced(BETS[bet].ways, view.pays)  # before 2.0, there were only odds
        due = payout(ways, Call.of(said.player.cards, said.banker.cards))
        if Decimal(due) == Decimal(paid):
            return None
    except (msgspec.ValidationError, LookupError, ArithmeticError):
        return refusal("ways_unreadable", bet=_json(bet))
    return refusal("payout_not_due", bet=_json(bet), said=_json(paid), true=_json(due))


def _json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()[:_QUOTED_CHARACTERS]
