"""Takes the reports of an electronic shoe, which runs the hand itself. `shoe_hand` has more."""

from functools import partial

from table_controller.contract.events import IncidentKind, ShoeBurned
from table_controller.contract.inputs import Report
from table_controller.game.drawing import Side
from table_controller.table import doubts
from table_controller.table.context import TableContext
from table_controller.table.play import cards, holds, rounds, shoes
from table_controller.table.play.shoe_hand import FIRST_PLACES, SHOE, place_facts
from table_controller.table.state import Card, Draw, RoundState, ShoeHand


def on_report(table: TableContext, report: Report) -> None:
    state = table.state
    state.electronic = True
    if state.incident and state.incident.self_closing and state.incident.kind == "card_timeout":
        holds.release(table, "cleared", SHOE)
    match report.kind:
        case "draw" | "reuse" | "disclose":
            _on_card(table, report)
        case "result":
            _on_result(table, report)
        case "error" | "overdraw" | "extra":
            _on_error(table, report)
        case "cleared":
            _on_cleared(table, report)
        case "lost_frame":
            _on_lost_frame(table)
        case "started" | "forced_end":
            _abandon_hand(table, "shoe_restarted" if report.kind == "started" else "shoe_gave_up")
        case "burn_shown":
            _on_burn(table, report)
        case "burn":  # numbered burn cards were already counted, at `burn_shown`
            state.shoe.drawn += report.position is None
        case "cut":
            shoes.start_if_unasked(table)
            if state.shoe.in_play and state.shoe.last_round is None:
                shoes.cut(table)
            else:
                table.reject("repeat", harmless=True)
        case "standby":
            pass
        case _:
            doubts.record(state, "unexpected")


def _on_card(table: TableContext, report: Report) -> None:
    if report.hand is None or report.position is None:
        table.reject("unknown_code")
        return
    place = (report.hand, report.position)
    opens_hand = place == FIRST_PLACES[0] and report.kind != "disclose"
    current = _round_for(table, opens_hand)
    if current is None or current.from_shoe is None:
        table.note_loose_card()
        return
    draws = current.from_shoe.draws
    card = Card(report.card) if report.card else None
    drawn = next((draw for draw in draws if (draw.side, draw.position) == place), None)
    if report.kind != "disclose":
        draws.append(Draw(*place, card))
    elif drawn is None:
        # Its draw was lost on the way: it came before whatever the rule deals after it.
        earlier = sum(_deal_order(draw.side, draw.position) < _deal_order(*place) for draw in draws)
        draws.insert(max(earlier, len(current.dealt)), Draw(*place, card))
    elif drawn.card is None:
        drawn.card = card
    elif card and card.face != drawn.card.face:
        holds.hold(table, "device_disagrees", "shoe_two_cards", place=place_facts(*place))
    current.begun = True
    current.card_due_at = holds.card_deadline(table)
    if current.bets_open and len(draws) > 4:
        holds.hold(table, "early_card")


def _round_for(table: TableContext, opens_hand: bool) -> RoundState | None:
    """The round that a reported card belongs to. If there is none, the table has said so."""
    state, current = table.state, table.state.round
    held = state.incident is not None and not state.incident.self_closing
    if current and current.from_shoe and (opens_hand or current.from_shoe.moved_on):
        current.from_shoe.moved_on = True
        _hold_unfinished(table, current)
        table.reject("paused")
        return None
    if (current is None and held) or (state.skipping_hand and not opens_hand):
        state.skipping_hand = True
        table.reject("paused")
        return None
    state.skipping_hand = False
    if current is None:
        current = _open_round(table)
    if current and current.from_shoe is None:
        if current.dealt or current.sealed:
            holds.hold(table, "misplaced_card", "shoe_in_scanned_hand")
            state.skipping_hand = True
            table.reject("paused")
            return None
        # The shoe sees the cards as they are dealt, whatever order a scanner would.
        current.from_shoe, current.order = ShoeHand(), "dealt"
        if state.frame_lost and not opens_hand:
            holds.hold(table, "device_error")
        state.frame_lost = False
    if current and current.bets_open and current.closes_at is None and not held:
        rounds.close_by_card(table, current)
    return current


def _open_round(table: TableContext) -> RoundState | None:
    state = table.state
    shoes.start_if_unasked(table)
    if state.shoe.in_play and not state.closing:
        state.shoe.stage, state.shoe.kept = "playing", None
        return rounds.open_round(table, by_card=True)
    state.skipping_hand = True
    if state.shoe.in_play:
        holds.hold(table, "early_card", "card_without_round")
    else:
        cards.hold_after_last_hand(table, None)
    return None


def _hold_unfinished(table: TableContext, current: RoundState) -> None:
    """The shoe has begun another hand."""
    if current.phase == "confirming":
        cards.hold_overdraw(table, None)
    elif current.bets_open:
        holds.hold(table, "early_card")
    else:
        holds.hold(table, "device_disagrees", "shoe_new_hand")


def _on_result(table: TableContext, report: Report) -> None:
    state, current = table.state, table.state.round
    if state.incident and state.incident.self_closing:
        holds.release(table, "cleared", SHOE)
    if state.skipping_hand or (current and current.from_shoe and current.from_shoe.moved_on):
        state.skipping_hand = False
        table.reject("paused")
    elif current and current.from_shoe and current.phase != "confirming":
        current.from_shoe.verdict = report
    else:
        holds.hold(table, "device_disagrees", "shoe_result_without_cards")


def _deal_order(side: Side, position: int) -> tuple[int, bool]:
    return position, side == "banker"


def _on_error(table: TableContext, report: Report) -> None:
    state = table.state
    if report.kind == "extra":
        table.note_loose_card()
    if state.incident and not state.incident.self_closing:
        table.reject("paused")
    elif not state.incident:
        overdraw = report.kind != "error"
        finished = state.previous if overdraw and not state.round else None
        kind: IncidentKind = "overdraw" if overdraw else "device_error"
        spoils = finished.key if finished else None
        hold = partial(holds.hold, table, kind, spoils=spoils, self_closing=True)
        if report.text:
            hold("shoe_error", text=report.text)
        elif overdraw:
            hold("shoe_extra_card")
        else:
            hold("shoe_error_number", number=report.code)
    if state.incident and report.code is not None and report.code not in state.incident.error_codes:
        state.incident.error_codes.append(report.code)


def _on_cleared(table: TableContext, report: Report) -> None:
    incident = table.state.incident
    if incident and incident.self_closing:
        incident.error_codes = [code for code in incident.error_codes if code != report.code]
        if not incident.error_codes:
            holds.release(table, "cleared", SHOE)


def _on_lost_frame(table: TableContext) -> None:
    if table.state.round:
        holds.hold(table, "device_error")
    else:
        table.state.frame_lost = True
        table.reject("no_read")


def _abandon_hand(table: TableContext, reason: str) -> None:
    state, current = table.state, table.state.round
    lost = current and current.from_shoe and not current.from_shoe.verdict
    if state.incident and state.incident.self_closing:
        holds.release(table, "cleared", SHOE, resume_round=not lost)
    if current and lost:
        rounds.cancel(table, current, reason, SHOE)
    state.skipping_hand = False


def _on_burn(table: TableContext, report: Report) -> None:
    state = table.state
    _abandon_hand(table, "shoe_burned")
    if state.round and not state.round.begun:  # it opened by itself, and no card will come
        rounds.cancel(table, state.round, "shoe_burned", SHOE)
    if state.round:
        holds.hold(table, "device_disagrees", "shoe_burning")
        return
    if not (state.shoe.in_play and state.shoe.untouched):
        if state.change_reasons:
            shoes.end(table, "card_change")
            cards.hold_after_last_hand(table, None)
            return
        shoes.start(table, asked=True)
    state.shoe.stage = "playing"
    if report.card:
        shoes.count(state, Card(report.card))
        if state.rules.edition > 2:
            state.shoe.burn_card = report.card
        state.shoe.drawn += shoes.burn_count(report.card)
        table.emit(ShoeBurned(state.shoe.number, report.card, shoes.burn_count(report.card)))
