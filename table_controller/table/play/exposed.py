"""Notices a card that a felt camera saw face up while bets could still be placed on it."""

from collections import Counter

from table_controller.contract.inputs import Felt
from table_controller.table.state import RoundState, Sighting, State


def face_up(state: State) -> list[str]:
    """What the cameras last saw, but for a card that a manager has kept for this round."""
    felts = [sighting.felt for sighting in state.sightings.values() if sighting.felt]
    kept = state.round and state.round.kept
    return [card for felt in felts for card in felt.player + felt.banker if card != kept]


def note_newcomers(state: State, sighting: Sighting, felt: Felt) -> None:
    """The last hand may lie a while into the betting. Any other card counts, even if it goes."""
    if (current := state.round) and current.bets_open:
        old = Counter(place.split()[1] for place in sighting.left_lying)
        _note(current, [*(Counter(felt.player + felt.banker) - old)])


def note_close(state: State, current: RoundState) -> None:
    if current.closes_at is not None or current.opened_input != state.inputs:  # it took bets
        _note(current, face_up(state))


def needs_manager(state: State, current: RoundState, face: str) -> bool:
    is_heeded = state.rules.witness_holds and state.rules.edition > 2 and bool(current.bets)
    return face in current.exposed and is_heeded and not current.may_be_exposed


def _note(current: RoundState, cards: list[str]) -> None:
    if cards:
        current.exposed = sorted({*current.exposed, *cards} - {current.kept or ""})
