"""Works out each balance from what the players sent and the cards in the tables' journals."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

from benchmarks.soak.hands import total
from table_controller.contract.times import parse_time


def credit(bet, hands):
    """The return on a stake of 1, computed independently of the package."""
    lead = total(hands["player"]) - total(hands["banker"])
    if bet.endswith("_pair"):
        first, second, *_ = hands[bet.removesuffix("_pair")]
        return 12 * (first[0] == second[0])
    if not lead:
        return 9 if bet == "tie" else 1
    return {"player": 2 * (lead > 0), "banker": Fraction("1.95") * (lead < 0), "tie": 0}[bet]


def standing(requests):
    steps = []
    for sent in requests:
        steps.append(sent.stakes) if sent.stakes else steps.pop()
    stakes = Counter()
    for step in steps:
        stakes.update({bet: Fraction(amount) for bet, amount in step.items()})
    return stakes


def judge_money(players, opening_balance, entries, events, first_card_at):
    """`entries` are the ledger's, and `events` the journals'."""
    results, closed_at, cut_short = {}, {}, set()
    for event in events:
        kind, data = event["type"], event["data"]
        if kind == "round.result":
            results[data["round_id"]] = {side: data[side]["cards"] for side in ("player", "banker")}
        elif kind == "round.voided":
            del results[data["round_id"]]
        elif kind == "round.bets_closed":
            closed_at[data["round_id"]] = parse_time(event["time"]) / 1000
        elif kind == "round.resumed" and data["seconds"] == 0:
            cut_short.add(data["round_id"])
    taken_at = {
        (e.player, e.request): e.time / 1000 for e in entries if e.kind in ("stake", "undo")
    }
    balances = {entry.player: entry.balance for entry in entries}
    kept = defaultdict(Counter)
    for entry in entries:
        if entry.kind in ("stake", "undo", "late"):
            kept[entry.player, entry.round_id][entry.bet] -= Fraction(entry.amount)

    tally, accepted = Counter(), set()
    for player in players:
        balance, by_round = Fraction(opening_balance), defaultdict(list)
        for sent in player.sent:
            tally[{200: "accepted", 409: "refused"}.get(sent.status, "other")] += 1
            if sent.status == 200:
                by_round[sent.round_id].append(sent)
                accepted.add((player.name, sent.request))
        for round_id, requests in by_round.items():
            if round_id not in results:
                continue
            # After an early card the server chooses how many of the last requests to reverse.
            while round_id in cut_short and requests:
                if standing(requests) == +kept[player.name, round_id]:
                    break
                tally["reversed"] += bool(requests.pop())
            stakes = standing(requests)
            deadline = min(closed_at[round_id], first_card_at[round_id])
            in_time = [s for s in requests if taken_at.get((player.name, s.request), 0) < deadline]
            if round_id in cut_short:  # a late bet and its late undo leave nothing
                prefixes = (in_time[:count] for count in range(len(in_time) + 1))
                tally["late"] += all(standing(prefix) != stakes for prefix in prefixes)
            else:
                tally["late"] += len(requests) - len(in_time)
            hands = results[round_id]
            balance += sum(stake * (credit(bet, hands) - 1) for bet, stake in stakes.items())
        tally["balances"] += balance != balances[player.name]
    return {
        "rounds with a result that stands": len(results),
        "rounds that went on after an early card": len(cut_short),
        "bets and undos accepted": tally["accepted"],
        "of those, reversed after an early card": tally["reversed"],
        "refused": tally["refused"],
        "WRONG: neither accepted nor refused": tally["other"],
        "WRONG: accepted, and not in the ledger": len(accepted - taken_at.keys()),
        "WRONG: in the ledger, and not accepted": len(taken_at.keys() - accepted),
        "WRONG: taken late": tally["late"],
        "WRONG: balances unlike the journals' sum": tally["balances"],
    }


def spread(name, seconds):
    ordered = sorted(seconds) or [0]
    shares = {"median": 0.5, "99th percentile": 0.99, "slowest": 1}
    return {f"{name}: count": len(seconds)} | {
        f"{name}: {word}, ms": round(1000 * ordered[math.ceil(share * len(ordered)) - 1], 1)
        for word, share in shares.items()
    }
