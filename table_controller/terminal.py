"""Events as lines for people: cards with suits, totals, the winner, and trouble that stands out."""

from collections.abc import Mapping
from typing import Any, TextIO

from table_controller.game.cards import RED_SUITS, SUIT_SYMBOLS
from table_controller.text import printable

Piece = tuple[str, str]  # text, and its Rich style

TROUBLE, WARNING, QUIET, PLAIN = "bold white on red", "bold yellow", "dim", ""
WINNER_STYLES = {"player": "bold bright_blue", "banker": "bold bright_red", "tie": "bold green"}

# An event's type -> its style, and its line with the event's data filled in.
LINES = {
    "shoe.started": ("bold", "── Shoe {shoe} ──"),
    "shoe.ended": ("bold", "── End of shoe {shoe}: {reason} ──"),
    "shoe.suspect": (TROUBLE, "!! Shoe {shoe} is SUSPECT: {reason}. Tell the manager"),
    "shoe.cut_card": (WARNING, "Cutting card: round {last_round} is the last of the shoe"),
    "shoe.burned": (PLAIN, "Burn: {count} face down"),
    "round.cancelled": (TROUBLE, "!! Round {round} CANCELLED ({reason}): return the stakes"),
    "round.voided": (
        TROUBLE,
        "!! Round {round} of shoe {shoe} VOIDED ({reason}) by {by}: do not pay it",
    ),
    "round.doubted": (WARNING, "Round {round} waits for `confirm`: {doubts}"),
    "witness.reported": (WARNING, "Witness {device} on round {round}: {verdict}"),
    "incident.opened": (TROUBLE, "!! {kind}: {message}"),
    "incident.closed": (WARNING, "{kind} closed by {by}: {resolution}"),
    "scan.rejected": (WARNING, "Scan not taken: {reason}"),
    "command.refused": (WARNING, "`{command}` refused: {reason}"),
    "card.withdrawn": (WARNING, "Card {position} taken back from {hand}"),
    "cards.change_due": (WARNING, "New cards are due: {reason}"),
    "cards.changed": (PLAIN, "New cards are in"),
    "note.added": (PLAIN, "Note by {by}: {text}"),
    "round.rescanned": (WARNING, "Round {round} is scanned again"),
    "cards.dropped": (WARNING, "Cards on the floor: {count}"),
    "dealer.changed": (PLAIN, "Dealer: {dealer}"),
    "device.connected": (QUIET, "{device} connected"),
    "device.disconnected": (TROUBLE, "!! {device} disconnected: {reason}"),
    "table.opened": (PLAIN, "Table open"),
    "table.closed": (PLAIN, "Table closed"),
}
# Added to an event's line where it has that field.
REMARKS = {"set": "set {}", "shuffler": "shuffled by {}", "note": "{}", "reasons": "{}"}
# Left out where one line a round is enough.
DETAIL_LINES = {
    "round.opened": (QUIET, "Round {round}: please place your bets"),
    "round.last_bets": (QUIET, "Last bets"),
    "round.bets_closed": (QUIET, "Bets closed"),
    "round.paused": (QUIET, "Round {round} paused"),
    "round.resumed": (QUIET, "Round {round} goes on"),
}

# Where a reason's own name would puzzle a dealer.
REASONS = {
    "no_read": "the barcode did not read",
    "unknown_code": "the code is not in the code table",
    "repeat": "the same card again",
    "paused": "the table is held",
    "cut_card": "the cutting card came out",
    "out_of_cards": "too few cards are left",
    "card_change": "new cards are due",
    "new_shoe": "a new shoe was started",
    "age": "the cards grew too old",
    "idle": "the table stood idle",
    "video_lost": "the video was lost",
    "dropped_cards": "cards fell to the floor",
    "unshuffled": "its cards come in a new deck's order",
    "repeats_earlier_shoe": "a stretch of its cards repeats a recent shoe",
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
    """Its line with no time and no colour. It is not yet `printable`."""
    return "".join(text for text, _ in _pieces(event, detail=True)).strip()


def with_suit(card: str) -> str:
    """A ten stays T, so that columns line up."""
    return card[:-1] + SUIT_SYMBOLS[card[-1]]


def _pieces(event: Mapping[str, Any], detail: bool) -> list[Piece]:
    try:
        return _describe(event["type"], event["data"], detail)
    except (LookupError, TypeError, ValueError, AttributeError):
        return [(f"{str(event.get('type'))[:80]}: not as the contract has it", WARNING)]


def _describe(kind: str, data: Mapping[str, Any], detail: bool) -> list[Piece]:
    if kind == "round.result":
        return _result(data)
    if kind == "shoe.burned" and data["card"]:
        return [("Burn: ", PLAIN), _card(data["card"]), (f" and {data['count']} more", PLAIN)]
    if kind == "scan.rejected" and data["reason"] == "no_read" and not data.get("device"):
        return [("A barcode, or a message from the shoe, could not be read", WARNING)]
    if kind == "card.dealt":
        typed = f" (entered by {data['entered_by']})" if data["entered_by"] else ""
        line = [("  ", PLAIN), _card(data["card"]), (f" to {data['hand'].title()}{typed}", PLAIN)]
        return line if detail or typed else []
    if kind == "witness.reported" and data["verdict"] == "agrees":
        return [(f"Witness {data['device']} agrees", QUIET)] if detail else []
    if kind == "round.doubted":
        data = {**data, "doubts": ", ".join(data["doubts"])}
    if kind == "cards.changed":
        data = {**data, "reasons": ", ".join(REASONS.get(each, each) for each in data["reasons"])}
    if kind in DETAIL_LINES and not detail:
        return []
    style, template = LINES.get(kind) or DETAIL_LINES.get(kind) or (QUIET, "")
    if kind == "shoe.started" and data["new_cards"]:
        template = "── Shoe {shoe}, new cards ──"
    if data.get("reason") in REASONS:
        data = {**data, "reason": REASONS[data["reason"]]}
    remarks = [words.format(data[field]) for field, words in REMARKS.items() if data.get(field)]
    line = [(template.format_map(data) or kind[:80], style)]
    return [*line, (f" ({', '.join(remarks)})", PLAIN)] if remarks else line


def _result(data: Mapping[str, Any]) -> list[Piece]:
    winner = data["winner"]
    pieces = [(f"Round {data['round']:>2}", PLAIN)]
    for side in ("player", "banker"):
        cards = data[side]["cards"]
        pieces.append((f"  {side.title()}", WINNER_STYLES[side] if winner == side else QUIET))
        for card in cards:
            pieces += [(" ", PLAIN), _card(card)]
        pieces.append(("   " * (3 - len(cards)) + f" = {data[side]['total']}", "bold"))
    verdict = "TIE" if winner == "tie" else f"{winner.upper()} wins"
    remarks = ["natural"] * bool(data["natural"])
    remarks += [f"{side} pair" for side in ("player", "banker") if data[side]["pair"]]
    remarks += ["last hand"] * bool(data["last_hand"])
    if checked_by := data.get("checked_by"):
        remarks.append(f"checked by {' and '.join(checked_by)}")
    return [*pieces, (f"  {verdict:<11}  ", WINNER_STYLES[winner]), (", ".join(remarks), QUIET)]


def _card(card: str) -> Piece:
    return with_suit(card), f"bold {'red' if card[-1] in RED_SUITS else 'black'} on bright_white"
