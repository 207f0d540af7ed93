"""For game servers: checks one person's stakes, and works out what their wallet is owed."""

from collections.abc import Mapping
from decimal import Decimal, InvalidOperation, localcontext
from typing import Any

from table_controller.game.bets import BETS
from table_controller.text import suggestion

Stakes = Mapping[str, Decimal | int | str]
Document = Mapping[str, Any]

MOST_DIGITS = 30  # on either side of the point
BANKER_BETS = ("banker", "banker_no_commission")


class StakeError(ValueError):
    """The stakes cannot be taken or settled. The message says why."""


def check_stakes(stakes: Stakes, state: Document) -> None:
    """Check stakes against a `state` document: its open bets, limits and ban on both sides."""
    amounts = _amounts(stakes)
    for bet, amount in amounts.items():
        if bet not in state["bets"]:
            raise StakeError(f"{bet} is not open in this round")
        least, most = state["limits"][bet]["min"], state["limits"][bet]["max"]
        if least is not None and amount < Decimal(least):
            raise StakeError(f"{bet}: {amount} is under the minimum of {least}")
        if most is not None and amount > Decimal(most):
            raise StakeError(f"{bet}: {amount} is over the maximum of {most}")
    if not state["both_sides"] and "player" in amounts and amounts.keys() & BANKER_BETS:
        raise StakeError("this table forbids backing Player and Banker in one round")


def check_banker_maximum(stakes: Stakes, state: Document) -> None:
    """Banker and no-commission Banker are one risk to the house, so they share a maximum."""
    amounts = _amounts(stakes)
    if amounts.keys() >= set(BANKER_BETS):
        limits = [Decimal(most) for bet in BANKER_BETS if (most := state["limits"][bet]["max"])]
        with localcontext(prec=4 * MOST_DIGITS):
            together = sum(amounts[bet] for bet in BANKER_BETS)
        if limits and together > min(limits):
            raise StakeError(f"Banker: {together} in all is over the maximum of {min(limits)}")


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
            raise StakeError(f"there is no bet {bet!r}.{suggestion(str(bet).lower(), BETS)}")
        if isinstance(stake, bool) or not isinstance(stake, Decimal | int | str):
            raise StakeError(f"{bet}: give a Decimal, an int or a string; a float is not exact")
        try:
            amount = Decimal(stake)
        except InvalidOperation:
            raise StakeError(f"{bet}: the stake is not a number") from None
        if not amount.is_finite() or amount <= 0:
            raise StakeError(f"{bet}: a stake is above zero")
        if amount.adjusted() >= MOST_DIGITS or -int(amount.as_tuple().exponent) > MOST_DIGITS:
            raise StakeError(
                f"{bet}: a stake has at most {MOST_DIGITS} digits each side of the point"
            )
        amounts[bet] = amount
    return amounts
