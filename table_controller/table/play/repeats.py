"""Notices a hand that is the previous one again, as when the felt was not cleared.

The scans, a felt camera and the dealer's call would all agree on such a hand.
"""

from collections import Counter

from table_controller.table.state import RoundState, State

HANDS_REMEMBERED = 8
UNDEALT_REMEMBERED = 8
FEWEST_CARDS = 2  # one card alone comes again by chance too often


def note_undealt(state: State, face: str) -> None:
    """If the round is cancelled, this card lies on the felt like those that were dealt."""
    if state.round and len(state.round.undealt) < UNDEALT_REMEMBERED:
        state.round.undealt.append(face)


def remember(state: State, ended: RoundState) -> None:
    """Keeps the cards of the latest result, and of each round that was cancelled since."""
    if ended.winner:
        state.latest_hands = [ended.player + ended.banker]
        return
    on_show, sealed = Counter(ended.player + ended.banker), Counter(c.face for c in ended.sealed)
    hands = [on_show + sealed | Counter(ended.withdrawn)]
    if ended.undealt:
        hands.append(on_show + (sealed | Counter(ended.undealt)))
    kept = [[*hand.elements()] for hand in hands if hand.total() >= FEWEST_CARDS]
    state.latest_hands = (state.latest_hands + kept)[-HANDS_REMEMBERED:]


def is_repeated(state: State, current: RoundState) -> bool:
    """Whether its first four cards are all from an earlier hand, or hold all of a shorter one."""
    if state.rules.confirm in ("never", "doubtful") or state.rules.edition < 3:
        return False
    if len(current.dealt) != 4 or current.from_shoe or current.may_repeat:
        return False
    first_four = current.player + current.banker
    return any(
        sum(min(first_four.count(card), hand.count(card)) for card in set(first_four) & set(hand))
        >= min(4, len(hand))
        for hand in state.latest_hands
    )
