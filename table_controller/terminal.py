"""Events as lines for people: cards with suits, totals, the winner, and trouble that stands out."""

from collections.abc import Mapping
from typing import Any, TextIO

from table_controller.event_lines import Tone, line_of
from table_controller.game.cards import RED_SUITS, SUIT_SYMBOLS, with_symbol
from table_controller.text import printable
from table_controller.words import say

Piece = tuple[str, str]  # text, and its Rich style

TROUBLE, WARNING, QUIET, PLAIN = "bold white on red", "bold yellow", "dim", ""
WINNER_STYLES = {"player": "bold bright_blue", "banker": "bold bright_red", "tie": "bold green"}

# A tone -> its style, and its decoration.
LOOKS: dict[Tone, tuple[str, str]] = {
    "trouble": (TROUBLE, "!! {}"),
    "warning": (WARNING, "{}"),
    "heading": ("bold", "── {} ──"),
    "plain": (PLAIN, "{}"),
    "quiet": (QUIET, "{}"),
    "detail": (QUIET, "{}"),
}


class EventPrinter:
    def __init__(self, file: TextIO, show_table: bool = False, detail: bool | None = None) -> None:
        """`detail` shows each phase and card. By default that is for a single table."""
        self._file, self._show_table = file, show_table
        self._detail = not show_table if detail is None else detail
        self._console = None
        if file.isatty():
            from rich.console import Console

            self._console = Console(file=file, soft_wrap=True)

    def show(self, event: Mapping[str, Any], note: str = "") -> None:
        """`note` goes at the end of a line of trouble."""
        pieces = _pieces(event, self._detail)
        if not pieces:
            return
        if note and pieces[0][1] in (TROUBLE, WARNING):
            pieces.append((f" ({note})", QUIET))
        start = f"{str(event['time'])[11:19]}  " if event.get("time") else ""
        if self._show_table:
            start += f"{str(event.get('source')).removeprefix('/tables/'):<9} "
        pieces = [(printable(text), style) for text, style in [(start, QUIET), *pieces]]
        if self._console:
            from rich.text import Text

            self._console.print(Text.assemble(*pieces))
        else:
            self._file.write("".join(text for text, _ in pieces).rstrip() + "\n")
            self._file.flush()


def in_words(event: Mapping[str, Any]) -> str:
    """The event's line, with no time or colour. Control characters are not escaped."""
    return "".join(text for text, _ in _pieces(event, detail=True)).strip()


def with_suit(card: str) -> str:
    """A ten stays T, so that columns line up."""
    return card[:-1] + SUIT_SYMBOLS[card[-1]]


def _pieces(event: Mapping[str, Any], detail: bool) -> list[Piece]:
    try:
        kind, data = event["type"], event["data"]
        if kind == "round.result":
            return _result(data)
        words, tone = line_of(event)
        if tone == "detail" and not detail:
            return []
        if kind == "card.dealt":
            before, _, after = str(words).partition(with_symbol(data["card"]))
            return [(f"  {before}", PLAIN), _card(data["card"]), (after, PLAIN)]
        style, decoration = LOOKS[tone]
        return [(decoration.format(words), style)]
    except (LookupError, TypeError, ValueError, AttributeError):
        return [(say("event.malformed", type=str(event.get("type"))[:80]), WARNING)]


def _result(data: Mapping[str, Any]) -> list[Piece]:
    winner = data["winner"]
    pieces = [(say("ended.round", round=f"{data['round']:>2}"), PLAIN)]
    for side in ("player", "banker"):
        cards = data[side]["cards"]
        pieces.append(
            ("  " + say(f"side.{side}"), WINNER_STYLES[side] if winner == side else QUIET)
        )
        for card in cards:
            pieces += [(" ", PLAIN), _card(card)]
        pieces.append(("   " * (3 - len(cards)) + f" = {data[side]['total']}", "bold"))
    verdict = say(f"announced.{winner}")
    facts = {**data, "player_pair": data["player"]["pair"], "banker_pair": data["banker"]["pair"]}
    noted = ("natural", "player_pair", "banker_pair", "last_hand", "checked_by")
    remarks = [say(f"remark.{name}", **data) for name in noted if facts.get(name)]
    return [*pieces, (f"  {verdict:<11}  ", WINNER_STYLES[winner]), (", ".join(remarks), QUIET)]


def _card(card: str) -> Piece:
    return with_suit(card), f"bold {'red' if card[-1] in RED_SUITS else 'black'} on bright_white"
