"""`doctor --deal`: one known hand is dealt and scanned, to prove the scan order.

A table with the wrong order gives wrong results that look right, and nothing in play can tell.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from drivers.device import DeviceConfig
from drivers.readings import Connected, Disconnected, NoRead, Reading, Report, Scan
from table_controller.codes.tables import load_codes
from table_controller.commissioning.doctor.findings import Finding
from table_controller.commissioning.doctor.guessing import guess_code_table
from table_controller.commissioning.readers import Inbox, reading_from
from table_controller.contract.payloads import face_of, says_no_read
from table_controller.game.cards import CUT, SPELLINGS
from table_controller.settings.model import Settings
from table_controller.text import note

PATIENCE_SECONDS = 300  # the user must find six cards first

# In the order of the shoe. Both hands have 3 and draw, so every place gets a card.
HAND = {
    "AS": "player-1",
    "3D": "banker-1",
    "2H": "player-2",
    "KC": "banker-2",
    "5C": "player-3",
    "4H": "banker-3",
}
ORDERS = {"dealt": list(HAND), "by-hand": ["AS", "2H", "3D", "KC", "5C", "4H"]}
INSTRUCTIONS = f"""\
Put these six cards at the front of the shoe, to come out in this order: {" ".join(HAND)}
Have the dealer deal and scan the hand exactly as in play. On the felt it ends as
  Player  AS 2H 5C
  Banker  3D KC 4H"""


class Seen(NamedTuple):
    device: str
    payload: str
    card: str | None
    position: str | None


def prove_scan_order(settings: Settings, configs: Mapping[str, DeviceConfig]) -> Iterator[Finding]:
    seen: list[Seen] = []
    with reading_from(configs) as inbox, suppress(KeyboardInterrupt):
        if trouble := _collect(inbox, set(configs), settings, seen):
            yield trouble
    in_burn_mode = _dealt_in_burn_mode(seen, configs)
    for name in in_burn_mode:
        yield Finding(
            "PROBLEM",
            f"devices.{name}",
            "the shoe is in its burn mode, where its cards are taken for burn cards",
            "Put it in its game mode. If this table deals in burn mode, set "
            f"devices.{name}.deals_in_burn_mode = true.",
        )
    seen = [each._replace(position=None) if each.device in in_burn_mode else each for each in seen]
    witnesses = [name for name in configs if settings.devices[name].role == "witness"]
    if len(witnesses) < len(configs):
        yield from judge([each for each in seen if each.device not in witnesses], settings)
    for name in witnesses:
        yield from judge_witness(name, [each for each in seen if each.device == name])


def _dealt_in_burn_mode(seen: Sequence[Seen], configs: Mapping[str, DeviceConfig]) -> list[str]:
    return [
        name
        for name, config in configs.items()
        if config.driver == "bee-tek"
        and config.position != "burn"
        and any((each.device, each.position) == (name, "burn") for each in seen)
    ]


def judge_witness(name: str, seen: Sequence[Seen]) -> Iterator[Finding]:
    subject, cards = f"devices.{name}", [each.card for each in seen]
    at_places = all(each.position for each in seen) and set(cards) == set(HAND)
    if cards == list(HAND) or at_places:
        how = "at their places" if at_places else "in the order of the shoe"
        wrong = [found for found in _judge_positions(seen) if found.level != "ok"]
        yield from wrong or [Finding("ok", subject, f"the witness read all six cards {how}")]
        return
    read = " ".join(each.card or f"({each.payload})" for each in seen) or "nothing"
    yield Finding(
        "PROBLEM",
        subject,
        f"the witness read {read}, but the shoe gave {' '.join(HAND)}",
        "It must read every card as it leaves the shoe, whatever game.scan_order is.",
    )


def judge(seen: Sequence[Seen], settings: Settings) -> Iterator[Finding]:
    cards = [each.card for each in seen]
    if None in cards:
        found = guess_code_table([each.payload for each in seen], settings.cards.codes)
        yield Finding("PROBLEM", "codes", f"not all of these are cards; {found.text}", found.remedy)
    elif len(cards) < len(HAND):
        remedy = "Try again. `doctor --listen` shows what the device sends."
        yield Finding("PROBLEM", "hand", f"{len(cards)} of the six cards were read", remedy)
    elif set(cards) != set(HAND):
        yield Finding(
            "PROBLEM",
            "codes",
            f"the cards read as {' '.join(map(str, cards))}",
            "If the right six were dealt, the code table is wrong: make it with `learn`.",
        )
    else:
        yield Finding("ok", "codes", "all six cards read as what they are")
        yield from _judge_positions(seen)
        yield _judge_order(seen, settings)


def _judge_positions(seen: Sequence[Seen]) -> Iterator[Finding]:
    placed = [(each, HAND[str(each.card)]) for each in seen if each.position]
    wrong = [(each, place) for each, place in placed if not place.startswith(str(each.position))]
    for each, place in wrong:
        yield Finding(
            "PROBLEM",
            f"devices.{each.device}",
            f"it read the card for {place} as {each.position}",
            "Correct its `position` or `prefixes`, or swap the scanners.",
        )
    if placed and not wrong:
        yield Finding("ok", "positions", f"{len(placed)} cards were read at their own places")


def _judge_order(seen: Sequence[Seen], settings: Settings) -> Finding:
    cards, wanted = [each.card for each in seen], settings.game.scan_order
    if all(settings.devices[each.device].kind.runs_hand for each in seen):
        return Finding("ok", "scan order", "the shoe names each card's place itself")
    order = next((name for name, order in ORDERS.items() if order == cards), None)
    if order == wanted:
        return Finding("ok", "scan order", f"{order}, as game.scan_order says")
    if order:
        text = f"the dealer scans {order}, but game.scan_order is {wanted}: results would be wrong"
        return Finding("PROBLEM", "scan order", text, f'Set game.scan_order = "{order}".')
    return Finding(
        "PROBLEM",
        "scan order",
        f"the dealer scanned {', '.join(HAND[str(card)] for card in cards)}",
        "The first four must be Player, Banker, Player, Banker (dealt) or Player, Player, Banker, "
        "Banker (by-hand), and Player's third card comes before Banker's.",
    )


def _collect(
    inbox: Inbox, awaited: set[str], settings: Settings, seen: list[Seen]
) -> Finding | None:
    """Appends to `seen` until the hand is complete. Returns a Finding on a disconnect."""
    codes = load_codes(settings.cards.codes)
    # The dealing readers share one hand; each witness must read all of it.
    team_of = {name: name if settings.devices[name].role == "witness" else "" for name in awaited}
    read: dict[str, set[str]] = {team: set() for team in team_of.values()}
    while any(len(payloads) < len(HAND) for payloads in read.values()):
        is_dealt = len(read.get("", ())) >= len(HAND)
        arrival = inbox.next(settings.rounds.witness_seconds if is_dealt else PATIENCE_SECONDS)
        if arrival is None:
            break
        name, reading = arrival
        witness = team_of[name]
        payloads, whose = read[witness], witness and f"witness {witness}: "
        own_codes = SPELLINGS if settings.devices[name].kind.in_shoe and witness else codes
        if isinstance(reading, Disconnected):
            remedy = "`doctor` without --deal says what is wrong with a port."
            return Finding("PROBLEM", f"devices.{name}", reading.reason, remedy)
        if isinstance(reading, Connected) and name in awaited:
            awaited.remove(name)
            if not awaited:
                print(INSTRUCTIONS, file=sys.stderr, flush=True)
        elif _is_failed_read(reading):
            note(f"  {whose}not read" if witness else "  not read: scan it again")
        elif (card := _seen(name, reading, own_codes)) and _is_news(card, payloads):
            seen.append(card)
            payloads.add(card.payload)
            text = card.card or f"{card.payload}, which is not in the code table"
            note(f"  {whose}{len(payloads)}. {text}")
    return None


def _is_news(card: Seen, payloads: set[str]) -> bool:
    """The six cards differ, so a repeated code is one card read twice."""
    return card.payload not in payloads and len(payloads) < len(HAND)


def _is_failed_read(reading: Reading) -> bool:
    said_so = isinstance(reading, Scan) and says_no_read(reading.payload)
    return said_so or isinstance(reading, NoRead)


def _seen(device: str, reading: Reading, codes: Mapping[str, str]) -> Seen | None:
    if isinstance(reading, Report) and reading.card and reading.hand:
        return Seen(device, reading.card, reading.card, f"{reading.hand}-{reading.position}")
    if isinstance(reading, Scan) and not reading.payload.upper().startswith("CMD-"):
        card = face_of(reading.payload, codes)
        return None if card == CUT else Seen(device, reading.payload, card, reading.position)
    return None
