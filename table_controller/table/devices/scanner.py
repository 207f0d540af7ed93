"""What a scan is: a card, the same card again, the cutting card, a command, or a failed read."""

from collections.abc import Collection
from functools import lru_cache

from table_controller.contract.inputs import Command, Scan
from table_controller.contract.payloads import face_of, says_no_read
from table_controller.game.cards import CUT
from table_controller.table import doubts
from table_controller.table.commands.vocabulary import obey, parse_barcode
from table_controller.table.context import TableContext
from table_controller.table.moments import is_reading_cards, moment_of
from table_controller.table.play import cards, holds, repeats
from table_controller.table.state import Card, State

MAX_RECENT_CODES = 64
_HAND_COMPLETE = ("result_waits", "result_fresh", "after_result")
POSITIONS = ("burn", *(side + n for side in ("player", "banker") for n in ("", "-1", "-2", "-3")))


def on_scan(table: TableContext, scan: Scan) -> None:
    payload = scan.payload
    if scan.split:
        doubts.record(table.state, "split_read")
    face = face_of(payload, table.codes)
    if face is not None and face != CUT:
        _on_card(table, scan, face)
    elif face is None and says_no_read(payload):
        table.reject("no_read", scan.device)
        _count_failure(table, scan)
    elif _is_repeat(table.state, scan, face or payload.upper()):
        table.reject("repeat", scan.device, harmless=True)  # the first read has been handled
    elif face == CUT:
        table.state.failed_reads = 0
        _on_cut_card(table, scan)
    elif command := parse_barcode(payload):
        if command[0] != "cut" and is_reading_cards(table.state):
            doubts.record(table.state, "stray_command")
        by = table.state.dealer or "dealer"
        obey(table, Command(*command, by=by, manager=False))
    else:
        table.reject("unknown_code", scan.device)
        _count_failure(table, scan)


def _on_card(table: TableContext, scan: Scan, face: str) -> None:
    state = table.state
    unique = state.rules.unique_codes
    if unique:
        code = scan.payload if scan.payload in table.codes else scan.payload.upper()
    else:
        code = f"{face} {scan.position}" if scan.position else face
    alike = (code,) if unique else _codes_of_one_card(face, scan.position)
    if _is_repeat(state, scan, code, alike) or (unique and _is_on_the_felt(state, code)):
        one_card_only = unique or "-" in (scan.position or "")  # as in "player-1"
        if state.last_code not in alike and not one_card_only:
            _doubt_repeat(state)
        table.reject("repeat", scan.device, harmless=not (state.round or cards.is_awaited(state)))
        return
    if state.incident:
        repeats.note_undealt(state, face)
        _turn_away(table, scan)
        return
    state.failed_reads = 0
    state.electronic = False
    if follows_a_cancel(state):
        doubts.record(state, "taken_back")  # the dealer may be going on with the cancelled hand
    twin = state.last_code in alike and not (scan.once or unique)
    if twin and state.rules.confirm == "call" and moment_of(state) in _HAND_COMPLETE:
        # The last card, read again. Were it a further card, the second source would show that.
        table.reject("repeat", scan.device, harmless=True)
        return
    cards.take(
        table, Card(face, code, None, twin, _may_be_read_again(state, scan, face)), scan.position
    )
    if not state.incident:
        state.last_code = code


def follows_a_cancel(state: State) -> bool:
    return state.round is None and state.previous is not None and not state.previous.winner


def _may_be_read_again(state: State, scan: Scan, face: str) -> bool:
    current = state.round
    unseen = current.sealed if current else [state.shoe.kept]
    is_dealt = current and (face in current.player or face in current.banker)
    if not (is_dealt or (unseen and any(card and card.face == face for card in unseen))):
        return False
    reader = state.rules.readers.get(scan.device or "")
    in_shoe = scan.once and not (reader and reader.camera)  # a camera can be shown a card twice
    return not (state.rules.unique_codes or in_shoe or "-" in (scan.position or ""))


@lru_cache(maxsize=1024)
def _codes_of_one_card(face: str, position: str | None) -> frozenset[str]:
    """All codes that this same card could get, at this or an overlapping position, or at none."""
    here = position or ""
    places = [place for place in POSITIONS if place.startswith(here) or here.startswith(place)]
    return frozenset([face, *(f"{face} {place}" for place in (here, *places))])


def _doubt_repeat(state: State) -> None:
    """A repeat with another card in between may be a real twin, from a stalled link's burst."""
    if state.round and state.round.begun:
        doubts.record(state, "late_repeat")
    elif state.shoe.stage == "burning":
        doubts.record(state, "burn_repeat")


def _turn_away(table: TableContext, scan: Scan) -> None:
    """Rejects a card during a hold. The dealer may not notice, so the hand is in doubt."""
    state = table.state
    assert state.incident is not None
    table.note_loose_card()
    doubts.record(state, "turned_away")
    if state.round:
        state.incident.card_shown |= not state.rules.seal
    table.reject("paused", scan.device)


def _is_repeat(state: State, scan: Scan, code: str, alike: Collection[str] = ()) -> bool:
    now, window_ms, recent = state.now, state.rules.repeat_ms, state.recent
    if now is None or scan.once or not window_ms:
        return False
    repeat = False
    for old, read_at in [*recent.items()]:
        if now - read_at >= window_ms:
            del recent[old]
        elif old == code or old in alike:
            repeat = True
    recent.pop(code, None)
    if len(recent) >= MAX_RECENT_CODES:
        del recent[next(iter(recent))]
    recent[code] = now
    return repeat and not scan.anew


def _is_on_the_felt(state: State, code: str) -> bool:
    current = state.round or (state.previous if state.showing_result else None)
    on_felt = [card for _, card in current.dealt] + current.sealed if current else []
    if state.shoe.kept:
        on_felt.append(state.shoe.kept)
    just_burned = state.shoe.rounds == 0 and code == state.last_code
    return just_burned or any(card.code == code for card in on_felt)


def _on_cut_card(table: TableContext, scan: Scan) -> None:
    state, shoe = table.state, table.state.shoe
    if not state.shoe.in_play or shoe.last_round is None:
        obey(table, Command("cut", by=state.dealer or "dealer", manager=False))
    elif shoe.drawn_at_cut is not None and shoe.drawn <= shoe.drawn_at_cut:
        table.reject("repeat", scan.device, harmless=True)  # no card has come out since
    elif state.incident:
        table.reject("paused", scan.device)
    else:
        holds.hold(table, "impossible_card", "second_cut_card", round=shoe.last_round)


def _count_failure(table: TableContext, scan: Scan) -> None:
    state = table.state
    if state.incident or not cards.is_awaited(state):
        return
    state.failed_reads += 1
    if scan.once or state.failed_reads >= state.rules.read_attempts:
        cards.hold_defective(table)
