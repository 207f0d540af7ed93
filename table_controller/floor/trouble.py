"""What counts as trouble at a table, for the floor monitor's page and for its alerts."""

import re
from typing import Literal, NamedTuple

from table_controller.contract.documents import IN_PLAY, IncidentView, StateDocument
from table_controller.floor.board import Tile
from table_controller.web.incident_titles import INCIDENT_TITLES

# The gravest comes first.
Level = Literal["lost", "held", "unplugged", "warned"]

_SUSPICIONS = {
    "unshuffled": "Its cards come in a new deck's order",
    "repeats_earlier_shoe": "A stretch of its cards repeats a recent shoe",
}


class Trouble(NamedTuple):
    key: str  # tells one trouble of a table from the next
    title: str
    message: str
    since: float  # by this PC's monotonic clock
    level: Level
    often_brief: bool = False  # as when a table is starting: it is worth no alarm for a moment


def trouble_of(tile: Tile) -> Trouble | None:
    """The gravest thing that is wrong with a table. A broker that is away is not among them."""
    if tile.retired:
        return None
    if out := _out_of_action(tile):
        title, message, since = out
        return Trouble(title, title, message, since, "lost")
    if tile.status == "offline":
        return None
    trouble = _at_the_table(tile, tile.document) if tile.document else None
    if trouble is None and tile.warning:
        title = "Needs a technician"
        return Trouble(title, title, _sentence(tile.warning), tile.status_at, "warned")
    return trouble


def _out_of_action(tile: Tile) -> tuple[str, str, float] | None:
    state, since = tile.document, tile.status_at
    if tile.status == "lost":
        advice = "Its controller has gone silent. Check the table PC, its power and its network."
        return "TABLE LOST", advice, since
    if tile.fault:
        return "TABLE STOPPED", _sentence(f"It has stopped dealing: {tile.fault}"), since
    if tile.unreadable:
        return "UNREADABLE", f"What it shows is out of date: {tile.problem}", tile.problem_at
    if tile.status == "offline" and state and state.phase in IN_PLAY:
        advice = "Its controller was shut down with a round in play. Start it again."
        return "STOPPED IN MID-ROUND", advice, since
    if tile.status == "offline" and state and state.incident:
        name = _name_of(state.incident)
        advice = f"Its controller was shut down with an incident open: {name}. Start it again."
        return "STOPPED WHILE HELD", advice, since
    return None


def _at_the_table(tile: Tile, state: StateDocument) -> Trouble | None:
    if incident := state.incident:
        # The first sentence says what happened; the rest is advice for a screen with buttons.
        happened = re.split(r"(?<=\.)(?<!\b[A-Z]\.) ", incident.message)[0].replace("`", "")
        return Trouble(incident.incident, _name_of(incident), happened, tile.incident_at, "held")
    away = [name for name, up in state.devices.items() if not up and state.phase != "closed"]
    if readers := [name for name in away if name not in state.witnesses]:
        title, advice = "Reader not connected", f"No link to {', '.join(readers)}. Check the cable."
        return Trouble(title, title, advice, tile.devices_at, "unplugged", often_brief=True)
    if tile.overdue:
        title = "Result not confirmed"
        advice = "The hand is complete, and its result waits for the dealer to check the cards."
        return Trouble(f"{title} {state.round_id}", title, advice, tile.phase_at, "warned")
    if state.suspect:
        title, seen = "Suspect shoe", _SUSPICIONS.get(state.suspect, "Its order is suspect")
        advice = f"{seen}. Play goes on. Look into the shuffle, and end the shoe if in doubt."
        return Trouble(f"{title} {state.shoe}", title, advice, tile.suspect_at, "warned")
    if away:
        title = "Witness not connected"
        advice = f"No link to {', '.join(away)}. Play goes on. Check the cable."
        return Trouble(title, title, advice, tile.devices_at, "warned", often_brief=True)
    return None


def _name_of(incident: IncidentView) -> str:
    return INCIDENT_TITLES.get(incident.kind) or incident.kind.replace("_", " ").capitalize()


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."
