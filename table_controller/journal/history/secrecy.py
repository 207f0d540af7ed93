"""Finds where a journal's latest inputs begin to give away a card that may yet be played."""

from table_controller.contract.inputs import Felt
from table_controller.journal.database import State
from table_controller.journal.history import scans
from table_controller.journal.reader import Reader


def secret_from(reader: Reader, state: State) -> int:
    """The first secret entry, or the one after the last."""
    end = state.withheld_from or state.entry + 1
    return _first_read_since_the_hand(reader, end) or end


def _first_read_since_the_hand(reader: Reader, end: int) -> int | None:
    """The table takes some of a witness's reads for late ones, but any may be the next hand's."""
    if (last := reader.entry(end - 1)) is None:
        return None
    start = reader.find(lambda entry: (entry.shoe, entry.round) >= (last.shoe, last.round))
    first, dealing, dealt = None, False, set[str]()
    for entry, setup in scans.with_setups(reader, start, end):
        told = entry.parsed_input() if setup.witnesses else None
        is_old = isinstance(told, Felt) and dealt >= {*told.player, *told.banker}
        if first is None and not (dealing or is_old) and scans.witness_of(told, setup):
            first = entry.number
        for event in entry.decoded_events():
            if event["type"] == "round.bets_closed":
                first, dealing = None, True
            elif event["type"] in ("round.result", "round.cancelled"):
                dealing = False
            elif event["type"] == "card.dealt":
                dealt.add(event["data"]["card"])
            elif event["data"].get("verdict") == "agrees":
                first = None  # so its reads were of the hand that has ended
    return first
