"""For game servers: checks one person's stakes, and works out what their wallet is owed."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation, localcontext
from difflib import get_close_matches
from typing import Any

from table_controller.game.bets import BETS
from table_controller.words import refusal

Stakes = Mapping[str, Decimal | int | str]
Document = Mapping[str, Any]

MOST_DIGITS = 30  # on either side of the point
BANKER_BETS = ("banker", "banker_no_commission")


class StakeError(ValueError):
    """The stakes cannot be taken or settled.

    Its argument is a `Phrase` if a player can cause it, and a string for a programmer's mistake.
    """


def check_stakes(stakes: Stakes, state: Document) -> None:
    """Checks stakes against a `state` document: its open bets, limits and ban on both sides."""
    amounts = _amounts(stakes)
    for bet, amount in amounts.items():
        if bet not in state["bets"]:
            raise StakeError(refusal("bet_not_open", bet=bet))
        least = state["limits"][bet]["min"]
        if least is not None and amount < Decimal(least):
            raise StakeError(refusal("under_minimum", bet=bet, amount=str(amount), limit=least))
        _check_maximum({bet: amount}, state)
    on_banker = {bet: amounts[bet] for bet in BANKER_BETS if bet in amounts}
    if on_banker and "player" in amounts and not state["both_sides"]:
        raise StakeError(refusal("both_sides"))
    _check_maximum(on_banker, state)  # they are one risk to the house


def _check_maximum(amounts: dict[str, Decimal], state: Document) -> None:
    """These bets count together against the lowest of their maximums."""
    limits = [most for bet in amounts if (most := state["limits"][bet]["max"]) is not None]
    with localcontext(prec=4 * MOST_DIGITS):
        total = sum(amounts.values())
    if limits and total > Decimal(limit := min(limits, key=Decimal)):
        code = "over_maximum" if len(amounts) == 1 else "over_banker_maximum"
        raise StakeError(refusal(code, bet=next(iter(amounts)), amount=str(total), limit=limit))


def settle(
    stakes: Stakes,
    event: Document,
    *,
    state: Document | None = None,
    result: Document | None = None,
) -> dict[str, Decimal]:
    """What to credit for each bet, exactly, to a wallet from which its stake was taken.

    `event` is a `round.result`, `round.cancelled` or `round.voided`. A void needs the `result`
    that it overturns, and takes back what that paid: its credits can be negative. With `state`
    (as it was when the bets were placed) the stakes are checked first.
    """
    if state is not None:
        check_stakes(stakes, state)
    amounts = _amounts(stakes)
    kind = event.get("type") if isinstance(event, Mapping) else None
    if kind is None:
        raise StakeError("pass the whole event, not only its data or its round")
    if kind == "round.cancelled":
        if result is not None:
            raise StakeError("a cancelled round had no result: only a void overturns one")
        return amounts
    if kind == "round.result":
        return _credits(amounts, event)
    if kind != "round.voided":
        raise StakeError(f"{kind} does not settle a round")
    round_id = event["data"]["round_id"]
    if not result or result.get("type") != "round.result" or result["data"]["round_id"] != round_id:
        raise StakeError(f"a void reverses a settlement: pass the result of round {round_id}")
    with localcontext(prec=4 * MOST_DIGITS):
        return {bet: amounts[bet] - paid for bet, paid in _credits(amounts, result).items()}


def _credits(amounts: dict[str, Decimal], result: Document) -> dict[str, Decimal]:
    payouts = result["data"]["payouts"]
    if closed := sorted(amounts.keys() - payouts.keys()):
        raise StakeError(f"{', '.join(closed)} was not open in this round")
    with localcontext(prec=4 * MOST_DIGITS):
        return {bet: amount * (1 + Decimal(payouts[bet])) for bet, amount in amounts.items()}


def _amounts(stakes: Stakes) -> dict[str, Decimal]:
    amounts = {}
    for bet, stake in stakes.items():
        if bet not in BETS:
            if near := get_close_matches(str(bet).lower(), BETS, n=1, cutoff=0.5):
                raise StakeError(refusal("misspelt_bet", bet=str(bet), nearest=near[0]))
            raise StakeError(refusal("unknown_bet", bet=str(bet)))
        if isinstance(stake, bool) or not isinstance(stake, Decimal | int | str):
            raise StakeError(f"{bet}: give a Decimal, an int or a string; a float is not exact")
        try:
            amount = Decimal(stake)
        except InvalidOperation:
            raise StakeError(refusal("stake_not_a_number", bet=bet)) from None
        if not amount.is_finite() or amount <= 0:
            raise StakeError(refusal("stake_not_positive", bet=bet))
        if amount.adjusted() >= MOST_DIGITS or -int(amount.as_tuple().exponent) > MOST_DIGITS:
            raise StakeError(refusal("stake_too_long", bet=bet, digits=MOST_DIGITS))
        amounts[bet] = amount
    return amounts
