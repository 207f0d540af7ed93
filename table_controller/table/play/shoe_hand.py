"""Checks an electronic shoe's hand: each position against the rule, its result against ours."""

from table_controller.contract.events import IncidentKind
from table_controller.contract.inputs import Report
from table_controller.game.drawing import FIRST_FOUR, Side, outcome_of
from table_controller.table import doubts
from table_controller.table.context import TableContext
from table_controller.table.play import holds, rounds
from table_controller.table.state import Card, Draw, RoundState, ShoeHand
from table_controller.words import Args

SHOE = "shoe"  # the `by` of what an electronic shoe does
FIRST_PLACES = tuple(zip(FIRST_FOUR["dealt"], (1, 1, 2, 2), strict=True))


def follow(table: TableContext, current: RoundState, reported: ShoeHand) -> None:
    """Deal what the shoe has disclosed, as far as the rule agrees, and then hear its verdict."""
    state = table.state
    while current.phase == "dealing" and (not state.incident or state.incident.self_closing):
        waiting = reported.draws[len(current.dealt) :]
        if misplaced := _first_misplaced(current, reported):
            _hold_misplaced(table, current, reported, misplaced)
        elif waiting and waiting[0].card:
            rounds.deal(table, current, waiting[0].card)
            if state.incident and state.incident.kind == "impossible_card":
                waiting[0].card = None
        else:
            if reported.verdict:
                _judge(table, current, reported.verdict)
            return


def supply(current: RoundState, reported: ShoeHand, card: Card) -> None:
    """A manager types the card that is owed."""
    place, index = rounds.owed_place(current), len(current.dealt)
    assert place is not None
    drawn = reported.draws[index : index + 1]
    if drawn and (drawn[0].side, drawn[0].position) == place:
        drawn[0].card = card
    else:
        reported.draws.insert(index, Draw(*place, card))


def overrule(
    table: TableContext, current: RoundState, reported: ShoeHand, kind: IncidentKind
) -> None:
    """A manager goes on. Where the shoe's verdict is wrong or missing, ours is to be confirmed."""
    if kind == "device_disagrees" or (reported.verdict is None and reported.moved_on):
        table.state.skipping_hand = reported.moved_on
        reported.verdict = None
        follow(table, current, reported)
        if not table.state.incident and current.phase == "dealing":
            current.from_shoe = None
            doubts.record(table.state, "shoe_overruled")
            if current.next is None:
                rounds.complete(table, current)


def place_facts(side: Side, position: int) -> Args:
    return {"hand": side, "position": position}


def _judge(table: TableContext, current: RoundState, verdict: Report) -> None:
    theirs = _verdict(verdict.winner, verdict.player_pair, verdict.banker_pair)
    if place := rounds.owed_place(current):
        owed = place_facts(*place)
        holds.hold(table, "device_disagrees", "shoe_result_too_soon", theirs=theirs, owed=owed)
        return
    hand = outcome_of(current.player, current.banker)
    ours = _verdict(hand.winner, bool(hand.player_pair), bool(hand.banker_pair))
    if ours != theirs:
        holds.hold(table, "device_disagrees", "shoe_result_differs", theirs=theirs, ours=ours)
        return
    holds.release(table, "cleared", SHOE)
    if table.state.rules.confirm == "doubtful":
        current.doubts = []  # no card can have been missed
    rounds.complete(table, current)


def _verdict(winner: str | None, player_pair: bool, banker_pair: bool) -> Args:
    pairs = (None, "player", "banker", "both")[player_pair + 2 * banker_pair]
    return {"winner": winner, "pairs": pairs}


def _first_misplaced(current: RoundState, reported: ShoeHand) -> Draw | None:
    """The first four places are known even while values are withheld."""
    for index, draw in enumerate(reported.draws):
        if index == len(current.dealt):
            expected = rounds.owed_place(current)
        elif len(current.dealt) < index < len(FIRST_PLACES):
            expected = FIRST_PLACES[index]
        else:
            continue
        if (draw.side, draw.position) != expected:
            return draw
    return None


def _hold_misplaced(
    table: TableContext, current: RoundState, reported: ShoeHand, draw: Draw
) -> None:
    index = next(index for index, other in enumerate(reported.draws) if other is draw)
    del reported.draws[index]
    place = FIRST_PLACES[index] if index < len(FIRST_PLACES) else rounds.owed_place(current)
    read_at = place_facts(draw.side, draw.position)
    if place:
        holds.hold(
            table, "misplaced_card", "shoe_misplaced", read_at=read_at, next=place_facts(*place)
        )
    else:
        holds.hold(table, "misplaced_card", "shoe_drew_too_many", read_at=read_at)
