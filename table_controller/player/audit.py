"""Checks a ledger's balances and payouts, independently of the code that made them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from table_controller.client.ledger import Entry, Ledger, reading
from table_controller.client.results import fault_in
from table_controller.client.tickets import BEFORE_THE_END, BookedRound, Ticket, Tickets


class Audit(NamedTuple):
    faults: list[str]
    counts: dict[str, int]
    unfinished: list[str]  # the rounds whose stakes still wait


def audit(folder: Path) -> Audit:
    with reading(folder) as ledger:
        db, tickets = ledger.db, Tickets(ledger)
        faults = [
            f"the file: {said}" for (said,) in db.execute("PRAGMA quick_check") if said != "ok"
        ]
        try:
            faults += _wrong_balances(ledger)
            query = "SELECT DISTINCT round_id FROM entries WHERE round_id IS NOT NULL"
            for (round_id,) in db.execute(query):
                known = tickets.round(round_id)
                if known.result and (fault := fault_in(known.result, tickets.limits(round_id))):
                    faults.append(f"{round_id} was paid, though {fault}")
                    continue
                for ticket in tickets.on_round(round_id):
                    faults += _wrong_settlements(ticket, known)
            unfinished = [
                round_id
                for round_id, _ in tickets.unfinished_rounds()
                if any(ticket.stakes for ticket in tickets.on_round(round_id))
            ]
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            faults.append(f"an amount or a round's event cannot be read: {error!r}")
            unfinished = []
        counts = {
            name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
            for name in ("players", "rounds", "entries")
        }
    return Audit(faults, counts, unfinished)


def _wrong_balances(ledger: Ledger) -> Iterator[str]:
    balances: dict[str, Fraction] = defaultdict(Fraction)
    last_number = 0
    for entry in ledger.entries("1 ORDER BY number"):
        if entry.number != last_number + 1:
            yield f"entries {last_number + 1} to {entry.number - 1} are missing"
        if balances[entry.player] + Fraction(entry.amount) != entry.balance:
            yield f"{_name(entry)} gives a balance of {entry.balance}, which does not follow"
        if entry.kind in ("stake", "withdrawal") and (entry.amount >= 0 or entry.balance < 0):
            yield f"{_name(entry)} takes nothing, or more than the balance"
        if (entry.kind in ("deposit", "withdrawal")) != (entry.round_id is None):
            yield f"{_name(entry)} belongs to neither the cashier nor a round"
        balances[entry.player], last_number = Fraction(entry.balance), entry.number


def _wrong_settlements(ticket: Ticket, known: BookedRound) -> Iterator[str]:
    staked: dict[str, Fraction] = defaultdict(Fraction)
    credited: Counter[tuple[str, str, Fraction]] = Counter()
    for entry in ticket.entries:
        if entry.kind not in BEFORE_THE_END:
            credited[entry.kind, entry.bet, Fraction(entry.amount)] += 1
        elif credited:
            yield f"{_name(entry)} comes after its round had ended"
        else:
            staked[entry.bet] -= Fraction(entry.amount)
    if known.table is None or any(stake < 0 for stake in staked.values()):
        yield f"{ticket.player}'s stakes on {ticket.round_id} have no round, or are below zero"
    owed = Counter(
        (kind, bet, amount)
        for bet, stake in staked.items()
        if stake
        for kind, amount in _owed(bet, stake, known)
    )
    for word, differing in (("lacks", owed - credited), ("was not owed", credited - owed)):
        for kind, bet, amount in differing:
            shown = Decimal(amount.numerator) / amount.denominator
            yield f"{ticket.round_id}, {kind}: {ticket.player} {word} {shown:,f} for {bet}"


def _owed(bet: str, stake: Fraction, known: BookedRound) -> Iterator[tuple[str, Fraction]]:
    paid = Fraction(0)
    if known.result:
        paid = stake * (1 + Fraction(known.result["data"]["payouts"][bet]))
        yield "result", paid
    if known.ending and (known.ending != "result" or not known.result):
        yield known.ending, stake - paid


def _name(entry: Entry) -> str:
    return f"entry {entry.number} ({entry.player}'s {entry.kind} of {entry.amount})"
