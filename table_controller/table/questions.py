"""Puts a hand's doubts to the dealer, as questions that she can answer by looking at the felt."""

from table_controller.contract.documents import Question
from table_controller.contract.events import Doubt
from table_controller.game.cards import with_symbol
from table_controller.table import doubts
from table_controller.table.state import RoundState

_NUMBERS = {3: "three", 4: "four", 5: "five", 6: "six"}


def questions(current: RoundState, confirm: str) -> tuple[Question, ...]:
    asked: dict[str, Question] = {}
    for doubt, count in doubts.heeded(current, confirm):
        question = _question(current, doubt, min(count, len(current.dealt)))
        asked.setdefault(question.text, question)
    return tuple(asked.values())


def _question(current: RoundState, doubt: Doubt, count: int) -> Question:
    row, places = doubts.DOUBTS[doubt], current.places()
    faces = [card.face for _, card in current.dealt]
    latest = max(count, 1) - 1
    text = row.asks.format(card=with_symbol(faces[latest]))
    if row.marks == "onwards":
        return Question(doubt, text, places[latest:])
    if row.marks == "card":
        return Question(doubt, text, places[latest : latest + 1])
    equals = [place for place, face in zip(places, faces, strict=True) if face == faces[latest]]
    if len(equals) == 1:  # its twin was the last card of the hand before, or of the burn
        text = f"Is there really a {with_symbol(faces[latest])} in this hand?"
    return Question(doubt, text.replace("two", _NUMBERS.get(len(equals), "two")), equals)
