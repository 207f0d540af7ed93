"""What a shoe's record holds beside its rounds: its start, card changes, notes and suspicions."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from table_controller.journal.reader import Reader
from table_controller.report.sections import plain_words

Event = dict[str, Any]


def events_of_shoes(reader: Reader, first: int, last: int) -> list[Event]:
    """Only published events and no input, so that no card shows that went face down."""
    return [event for event in _events(reader, first, last) if in_words(event)]


def start_of_shoe(reader: Reader, shoe: int) -> list[Event]:
    """Those before its first round."""
    before = takewhile(lambda event: event["type"] != "round.opened", _events(reader, shoe, shoe))
    return [event for event in before if in_words(event)]


def _events(reader: Reader, first: int, last: int) -> Iterator[Event]:
    start = reader.start_of_shoe(first if first > 1 else 0)  # a note may precede the first shoe
    for entry in reader.entries(start, reader.start_of_shoe(last + 1)):
        yield from entry.decoded_events()


def in_words(event: Event) -> str | None:
    """None for an event that is not one of these."""
    data = event["data"]
    of_set = f" for set {data['set']}" if data.get("set") else ""
    match event["type"]:
        case "shoe.started":
            facts = [f"Shoe {data['shoe']} started", *["new cards"] * data["new_cards"]]
            facts += [f"{key} {data[key]}" for key in ("set", "shuffler") if data.get(key)]
            return ", ".join(facts)
        case "cards.change_due":
            return f"New cards are due{of_set}: {plain_words(data['reason'])}"
        case "cards.changed":
            reasons = ", ".join(map(plain_words, data["reasons"])) or "they were not due"
            return f"Cards changed{of_set}: {reasons}"
        case "shoe.suspect":
            return f"!! Shoe {data['shoe']} is suspect: {plain_words(data['reason'])}"
        case "note.added":
            return f"Note by {data['by']}: {data['text']}"
        case "round.voided":
            why = data.get("note") or plain_words(data["reason"])
            return f"!! Round {data['round']} of shoe {data['shoe']} VOIDED by {data['by']}: {why}"
    return None
