"""The row that declares a command, and what the dealer's and the manager's rows share."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from table_controller.contract.events import Doubt
from table_controller.contract.inputs import Command
from table_controller.table.context import TableContext
from table_controller.table.play import holds, rounds
from table_controller.table.state import State
from table_controller.words import Phrase, refusal, say

# A refusal that `vocabulary` completes with the commands that would end the hold.
HELD = refusal("held")


class Rule(NamedTuple):
    who: Literal["dealer", "manager"]
    usage: str
    do: Callable[[TableContext, Command], None]
    why_not: Callable[[TableContext, Command], Phrase | None] = lambda table, command: None
    # What a sender over MQTT says it saw. "round": it must name the round or the incident.
    # "moment": `send` names them, so that a late command is refused. "table": neither matters.
    scope: Literal["round", "moment", "table"] = "moment"
    argument: str = ""  # a pattern
    spell: Callable[[str], str] = str  # gives an argument its standard spelling
    offers: tuple[str, ...] = ("",)  # the arguments with which screens offer it
    printed: tuple[str, ...] | None = None  # the arguments on printed barcodes, if not `offers`
    closes_incident: Callable[[State], bool] = lambda state: False
    doubt: Doubt | None = (
        "unexpected"  # None if it cannot affect the cards, or records its own doubt
    )
    longer: str = ""  # another way to write it
    starts_afresh: bool = False  # it is not offered in mid-round, where it is an underdraw

    @property
    def name(self) -> str:
        return self.usage.partition(" ")[0]

    @property
    def meaning(self) -> str:
        return say(f"command_help.{self.name}")


def keyword(text: str) -> str:
    return text.lower().replace(" ", "-").replace("_", "-")


def go_on(table: TableContext, command: Command, resolution: str = "") -> None:
    """Closes the incident. If a card was seen meanwhile, bets close too."""
    current, incident = table.state.round, table.state.incident
    closes_bets = current and current.bets_open and incident and incident.card_shown
    if current and closes_bets and incident and incident.kind != "restarted":
        rounds.cut_bets_short(table, current)
    holds.release(table, resolution or f"{command.name} {command.argument}".strip(), command.by)
    if current and closes_bets:
        rounds.close_bets(table, current)
