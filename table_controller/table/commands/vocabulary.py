"""The command vocabulary: one for logs, barcodes, the console, the screens and MQTT."""

import re
from typing import NamedTuple

from table_controller.game.cards import parse_card
from table_controller.text import suggestion

BARCODE_PREFIX = "CMD-"


class Syntax(NamedTuple):
    usage: str
    manager_only: bool
    meaning: str
    argument: str = ""  # a pattern


VOCABULARY = {
    "shoe": Syntax(
        "shoe [new-cards]", False, "Start a shoe, after a shuffle or a card change", "(new-cards)?"
    ),
    "round": Syntax("round", False, "Open a round"),
    "cut": Syntax("cut", False, "The cutting card came out"),
    "defective": Syntax("defective", False, "This card will not scan"),
    "dropped": Syntax("dropped N", False, "N more cards fell to the floor", "[1-9][0-9]{0,2}"),
    "confirm": Syntax("confirm", False, "The screen matches the felt: release the result"),
    "rescan": Syntax("rescan", False, "Scan the round's cards again from the first"),
    "pause": Syntax("pause", False, "Hold the table and call the manager"),
    "close": Syntax("close", False, "Open no more rounds after this one"),
    "open": Syntax("open", False, "Go on after a break"),
    "dealer": Syntax("dealer ID", False, "Say who deals from now on", ".{1,64}"),
    "video-lost": Syntax("video-lost", False, "The video stream was unavailable"),
    "enter": Syntax("enter CARD", True, "Supply the card that is owed", "[A2-9TJQK][SHDC]"),
    "undo": Syntax("undo", True, "Take back the last card"),
    "resume": Syntax("resume [keep]", True, "Close the incident and go on", "(keep)?"),
    "cancel": Syntax("cancel", True, "Cancel the round that has no result yet"),
    "void": Syntax("void ROUND", True, "Overturn a published result", r"\S{1,128}"),
    "end-shoe": Syntax("end-shoe", True, "End the shoe now"),
}

# The barcodes that are printed for a dealer. CMD-DEALER-ID works too, as a badge.
BARCODES = tuple(
    BARCODE_PREFIX + words
    for words in (
        *("ROUND", "CONFIRM", "RESCAN", "SHOE", "SHOE-NEW-CARDS", "CUT", "DEFECTIVE"),
        *("PAUSE", "CLOSE", "OPEN", "VIDEO-LOST"),
        *("DROPPED-1", "DROPPED-2", "DROPPED-3", "DROPPED-4"),
    )
)


class BadCommand(ValueError):
    """The text is no command. The message never repeats an argument, which may be a card."""


def parse_command(text: str) -> tuple[str, str]:
    """A command's name and its argument, in their standard spelling."""
    word, _, argument = " ".join(text.split()).partition(" ")
    name = word.lower().replace("_", "-")
    if name not in VOCABULARY:
        raise BadCommand(f"there is no such command.{suggestion(name, VOCABULARY)}")
    if name == "enter":
        argument = parse_card(argument) or ""
    elif name in ("shoe", "resume"):
        argument = re.sub("[ _]", "-", argument.lower())
    syntax = VOCABULARY[name]
    if not (argument.isprintable() and re.fullmatch(syntax.argument, argument)):
        example = ", as in: enter 7H" if name == "enter" else ""
        raise BadCommand(f"the command is written: {syntax.usage}{example}")
    return name, argument


def parse_barcode(payload: str) -> tuple[str, str] | None:
    """The command on a barcode such as CMD-SHOE-NEW-CARDS, or None if it holds none."""
    if not payload.upper().startswith(BARCODE_PREFIX):
        return None
    words = payload[len(BARCODE_PREFIX) :]
    for text in (words, words.replace("-", " ", 1)):
        try:
            return parse_command(text)
        except BadCommand:
            continue
    return None
