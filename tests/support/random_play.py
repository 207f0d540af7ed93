"""Seeded random play, as scan-log lines. It uses only what the last release has, too.

Most lines fit the moment, or play would never get far. The rest are anything at all.
"""

import json
from datetime import UTC, datetime, timedelta
from random import Random

import msgspec

from table_controller.scanlog.replay import Replay
from table_controller.settings.loading import Layers

CARDS = [rank + suit for rank in "A23456789TK" for suit in "SHD"]
SETTINGS = {
    "game.decks": [8, 8, 1],
    "game.scan_order": ["dealt", "by-hand"],
    "game.burn": ["none", "none", "first-card", "scanned"],
    "game.after_cut": ["finish-hand", "one-more"],
    "game.new_shoe": ["command", "auto"],
    "bets.tie.max": ['""', 500],
    "rounds.open": ["auto", "dealer", "first-card"],
    "rounds.early_cards": ["refuse", "seal"],
    "rounds.confirm": ["doubtful", "doubtful", "always", "never"],
    "rounds.confirm_after_outage": ["false", "true"],
    "rounds.result_seconds": [3, 3, 0],
    "rounds.betting_seconds": [12, 12, 0],
    "cards.unique_codes": ["false", "false", "true"],
}
COMMANDS = [
    *("round", "shoe", "shoe new-cards", "cut", "defective", "dropped 2", "confirm", "rescan"),
    *("pause", "close", "open", "open", "dealer Mia", "video-lost", "undo", "resume"),
    *("resume keep", "cancel", "end-shoe", "void 1", "void 2", "enter 3H", "enter 9S"),
]
OTHER_CODES = ["CUT", "NR", "NR", "004037", "CMD-ROUND", "CMD-RESCAN", "CMD-UNDO", "CMD-PAUSE"]
REPORTS = [
    *("started", "standby", "burn_shown", "burn", "draw", "reuse", "disclose", "result"),
    *("forced_end", "cut", "error", "overdraw", "cleared", "extra", "lost_frame"),
]
SIDES = ["player", "banker"]


def play(seed, inputs):
    """Yields each line, its events, and the table afterwards. Half of the games have a witness."""
    replay, chance = Replay(Layers()), Random(seed)

    def lines():
        yield from ["!set devices.shoe.role=witness"] * (seed % 2)
        for line in _lines(chance, inputs, lambda: replay.table.document()):
            time, _, card = line.rpartition(" ")
            is_scan = card in CARDS and " " not in time and not time.startswith("!")
            if seed % 2 and is_scan and chance.random() < 0.95:
                seen = card if chance.random() < 0.95 else chance.choice(CARDS)
                yield f"{time} @scan {json.dumps({'payload': seen, 'device': 'shoe'})}".strip()
            is_replaced = line.startswith("!set rounds.confirm=") and seed % 3
            yield "!set rounds.confirm=irregular" if is_replaced else line

    for line in lines():
        yield line, list(replay.run([line])), replay.table


def _lines(chance, inputs, look):
    yield from (f"!set {key}={chance.choice(values)}" for key, values in SETTINGS.items())
    now, timed = datetime(2026, 3, 1, 12, tzinfo=UTC), chance.random() < 0.85
    electronic, mischief = chance.random() < 0.3, chance.choice([0.05, 0.2, 0.5])
    for _ in range(inputs):
        screen = msgspec.to_builtins(look())
        line = (
            _anything(chance)
            if chance.random() < mischief
            else _fitting(chance, screen, electronic)
        )
        waits = [0.01, 0.3, 1, 1, 1, 1, 2] if line else [1, 3, 12, 12, 12, 21, 21]
        rare = chance.random() < 0.002
        now += timedelta(seconds=chance.choice([7200, 86400] if rare else waits))
        yield f"{now.isoformat(timespec='milliseconds')} {line}" if timed else line


def _fitting(chance, screen, electronic):
    phase, commands = screen["phase"], screen["commands"]
    if screen["incident"]:
        way = chance.choice(["resume", "resume", "resume keep", "rescan", "enter 4D", "cancel"])
        return f"!{way}"
    if not all(screen["devices"].values()):
        return _at("link", device="scanner", connected=True)
    if screen["prompt"] == "wait_for_broker":
        return _at("broker", connected=True)
    if phase in ("closed", "shuffling", "confirming"):
        return "!" + {"closed": "open", "shuffling": "shoe new-cards"}.get(phase, "confirm")
    if phase in ("waiting", "result") and "round" in commands and chance.random() < 0.5:
        return "!round"
    if phase in ("betting", "last_bets", "result") and chance.random() < 0.6:
        return ""
    if not electronic:
        return chance.choice(CARDS)
    player, banker = (screen[side]["cards"] if not screen["winner"] else [] for side in SIDES)
    count = len(player) + len(banker)
    side = screen["next"] or (SIDES[count % 2] if count < 4 else None)
    if side is None:
        ours, theirs = screen["player"]["total"] or 0, screen["banker"]["total"] or 0
        winner = "tie" if ours == theirs else SIDES[theirs > ours]
        return _at("shoe", kind="result", winner=winner)
    position = len(player if side == "player" else banker) + 1
    return _at("shoe", kind="draw", hand=side, position=position, card=chance.choice(CARDS))


def _anything(chance):
    pick = chance.choice
    match chance.randrange(12):
        case 0 | 1 | 2:
            return f"!{pick(COMMANDS)}"
        case 3:
            name, _, argument = pick(COMMANDS).partition(" ")
            seen = f"table-1.replay.{pick([1, 2])}.{pick([1, 2])}"
            scope = pick([{}, {"round_id": seen}, {"incident": "table-1.replay.incident.1"}])
            manager = pick([True, False])
            return _at("command", name=name, argument=argument, by="ana", manager=manager, **scope)
        case 4:
            return pick([*OTHER_CODES, f"!void table-1.replay.1.{pick([1, 2, 3])}"])
        case 5:
            position = pick([None, "player", "banker", "player-1", "banker-1", "burn"])
            payload = pick([*CARDS, "NR"])
            return _at("scan", payload=payload, position=position, once=pick([True, False]))
        case 6:
            place = {"hand": pick([*SIDES, None]), "position": pick([1, 1, 2, 3, None])}
            says = {"card": pick([*CARDS, None]), "winner": pick(SIDES), "code": pick([1, 2])}
            return _at("shoe", kind=pick(REPORTS), **place, **says)
        case 7:
            return pick(
                [
                    _at("link", device="scanner", connected=pick([True, False])),
                    _at("broker", connected=pick([True, False])),
                    _at("start", devices=["scanner"]),
                    _at("notice", text="line noise", device="scanner"),
                ]
            )
        case 8:
            key = pick([*SETTINGS])
            return f"!set {key}={pick(SETTINGS[key])}"
        case 9:
            return "8S 8S"
        case 10:
            return pick(CARDS[:3])
    return ""


def _at(name_of_line, /, **fields):
    return f"@{name_of_line} {json.dumps(fields)}"
