"""The dealer's call: she says what lies on the felt, and the table compares it with the scans.

A call can come whole, or in pieces from a touch pad, barcodes or a numeric keypad. The pieces are
collected in `RoundState.called`, and the call is judged when both sides' totals are in.

    call 7/2 5/3p                  whole
    call player 7/2                one side's total and number of cards
    call banker pair               one side's pair: `pair`, `perfect` or `none`
    call 7, call pair, call clear  keys: each applies to the first side that is not in yet
"""

import re

from table_controller.contract.inputs import Command
from table_controller.game.calls import PAIR_KINDS, Call, SideCall, possible_calls
from table_controller.table.commands.rule import HELD, Rule
from table_controller.table.context import TableContext
from table_controller.table.play import holds, rounds
from table_controller.table.state import RoundState, State
from table_controller.words import Phrase, refusal

SIDES = ("player", "banker")
_SIDE = "[0-9]/[23]p{0,2}"
_ARGUMENT = f"{_SIDE} {_SIDE}|(player|banker) ([0-9]/[23]|pair|perfect|none)|[0-9]|pair|clear"
_TYPED_SIDE = r"([0-9]) ?/? ?([23]) ?(p{0,2})"
_PRINTED = (
    *(f"{side}{total}{cards}" for side in "pb" for cards in (2, 3) for total in range(10)),
    *(f"{side}-{kind}" for side in "pb" for kind in ("pair", "perfect")),
    "clear",
)


def _spell(text: str) -> str:
    """Also takes "72 53p", a keypad's "7253+", and a barcode's "P72" or "B-PAIR"."""
    words = text.lower().replace("-", " ").replace(",", " ").replace("+", "p")
    words = " ".join(words.split())
    if whole := re.fullmatch(f"{_TYPED_SIDE} ?{_TYPED_SIDE}", words):
        return "{}/{}{} {}/{}{}".format(*whole.groups())
    if piece := re.fullmatch("(p|player|b|banker)(?: ?([0-9])/?([23])| ([a-z]+))", words):
        return f"{SIDES[words[0] == 'b']} {piece[4] or f'{piece[2]}/{piece[3]}'}"
    return words


def _with(called: dict[str, str], argument: str) -> dict[str, str]:
    """Returns the pieces of the call after one more."""
    first, _, second = argument.partition(" ")
    side = SIDES["player" in called]
    pieces = {name: value for name, value in called.items() if name != "digit"}
    if first == "clear":
        return {}
    if first in SIDES:
        return pieces | {f"{first}_pair" if second in PAIR_KINDS else first: second}
    if first == "pair":
        kind = PAIR_KINDS.index(called.get(f"{side}_pair", "none"))
        return called | {f"{side}_pair": PAIR_KINDS[(kind + 1) % len(PAIR_KINDS)]}
    if second:
        return {"player": first, "banker": second}
    return pieces | (
        {side: f"{called['digit']}/{first}"} if "digit" in called else {"digit": first}
    )


def _whole(called: dict[str, str]) -> Call | None:
    if not all(side in called for side in SIDES):
        return None
    marks = ["p" * PAIR_KINDS.index(called.get(f"{side}_pair", "none")) for side in SIDES]
    return Call(
        *(SideCall.parse(called[side] + mark) for side, mark in zip(SIDES, marks, strict=True))
    )


def _why_no_call(table: TableContext, _: Command) -> Phrase | None:
    state, current = table.state, table.state.round
    if state.rules.confirm != "call":
        return refusal("no_calls_here")
    if state.incident:
        return HELD
    if current is None or current.bets_open:
        return refusal("no_hand_to_call")
    if current.from_shoe and current.phase == "dealing":
        return refusal("shoe_deals")
    return None


def _call(table: TableContext, command: Command) -> None:
    current = table.round_in_play()
    called = _with(current.called, command.argument)
    call = _whole(called)
    has_no_such_count = any(called.get(side, "0/2")[2] not in "23" for side in SIDES)
    if has_no_such_count or (call and call not in possible_calls()):
        if command.argument.isdecimal():
            current.called = {}  # on a keypad she starts again from the first key
        table.refuse(command, refusal("impossible_call"))
        return
    current.called = {} if call else called
    if call is None:
        return
    current.is_called = current.next is None and call == Call.of(current.player, current.banker)
    if not current.is_called:
        _hold_mismatch(table, current, call)
    elif not current.awaits_witnesses:
        rounds.publish_result(table, current, by="call")


def _hold_mismatch(table: TableContext, current: RoundState, call: Call) -> None:
    """The dealer is told nothing that would help her guess. A manager is shown both accounts."""
    current.mismatches += 1
    if current.mismatches == 1 and _can_read_again(table.state):
        holds.hold(table, "call_disagrees")
        return
    holds.hold(
        table,
        "call_disagrees",
        "call_needs_manager",
        needs_manager=True,
        call={side: each._asdict() for side, each in zip(SIDES, call, strict=True)},
        scans={"player": [*current.player], "banker": [*current.banker]},
    )


def _can_read_again(state: State) -> bool:
    """A reader in the shoe sees each card once, so a rescan would only repeat what it said."""
    readers = [
        each for name, each in state.rules.readers.items() if name not in state.rules.witnesses
    ]
    return not (state.electronic or (readers and all(reader.in_shoe for reader in readers)))


RULE = Rule(
    "dealer",
    "call PLAYER BANKER",
    _call,
    _why_no_call,
    scope="round",
    argument=_ARGUMENT,
    spell=_spell,
    printed=_PRINTED,
    doubt=None,
)
