"""Puts a hand's doubts to the dealer, as questions that she can answer by looking at the felt."""

from table_controller.contract.documents import Question
from table_controller.contract.events import Doubt
from table_controller.table import doubts
from table_controller.table.state import RoundState
from table_controller.words import Args, say


def questions(current: RoundState, confirm: str) -> tuple[Question, ...]:
    asked: dict[object, Question] = {}
    for doubt, count in doubts.heeded(current, confirm):
        code, args, places = _question(current, doubt, min(count, len(current.dealt)))
        text = " ".join(say(f"question.{code}.{part}", **args) for part in ("why", "ask")).strip()
        asked.setdefault((code, *args.values()), Question(doubt, text, places, code, args))
    return tuple(asked.values())


def _question(current: RoundState, doubt: Doubt, count: int) -> tuple[str, Args, list[str]]:
    """Returns the question's code, its facts, and the places of the cards to mark."""
    row, places = doubts.DOUBTS[doubt], current.places()
    faces = [card.face for _, card in current.dealt]
    latest = max(count, 1) - 1
    card = faces[latest]
    if row.marks == "onwards":
        return row.asks, {}, places[latest:]
    if row.marks == "card":
        return row.asks, {"card": card}, places[latest : latest + 1]
    equals = [place for place, face in zip(places, faces, strict=True) if face == card]
    if len(equals) == 1:  # its twin was the last card of the hand before, or of the burn
        return "really_there", {"card": card}, equals
    return row.asks, {"card": card, "count": len(equals)}, equals
