"""What `state` or an incident offers is taken, and what it does not offer is not."""

import pytest

from table_controller.contract.inputs import Command
from table_controller.table.commands.vocabulary import COMMANDS, parse_command
from table_controller.table.machine import Table
from tests.support.dealing import Dealing, setup
from tests.support.random_play import play
from tests.support.rulebook import EVERY_COMMAND

SETUP = setup()
# Random play never deals this card, so the shoe always has a copy left.
COMMANDS_TO_TRY = EVERY_COMMAND | {"enter": "enter QC"}


def tried(table, text):
    """Whether a copy of the table carries the command out, and whether that closes its incident."""
    copy = Table("table-1", "replay", SETUP, table.save())
    events = copy.apply(Command(*parse_command(text)))
    kinds = [event.data.kind for event in events if event.type == "incident.opened"]
    closed = [event.data.resolution for event in events if event.type == "incident.closed"]
    return copy.refusal is None and kinds != ["underdraw"], bool({*closed} - {"superseded"})


@pytest.mark.parametrize("seed", range(0, 20, 10))
def test_exactly_what_is_offered_is_taken(seed):
    for line, _, table in (step for n in range(seed, seed + 10) for step in play(n, 80)):
        state = table.document()
        closers = state.incident.commands if state.incident else []
        assert tried(table, f"void {table.state.round_in_question or state.round_id}")[0] == (
            "void" in state.manager_commands
        )
        for name, text in COMMANDS_TO_TRY.items():
            rule, (taken, closes) = COMMANDS[name.split()[0]], tried(table, text)
            assert closes == (name in closers), (line, name)
            if rule.who == "dealer":
                assert taken == (name in state.commands), (line, name)
            elif name != "void":
                assert taken == (name in state.manager_commands), (line, name)
            if rule.who == "manager" and state.incident and rule.closes_incident(table.state):
                assert taken == (name in closers), (line, name)


def test_no_card_is_typed_into_a_hand_that_a_shoe_deals_under_seal():
    table = Dealing({"rounds.early_cards": "seal"}).do("round")
    table.report("draw", hand="player", position=1, card="9S").do("pause")
    assert "enter" not in table.last("incident.opened")["commands"]
    assert table.say("enter 4D") == "the shoe is dealing this hand"


@pytest.mark.parametrize("opens", ["first-card", "dealer"])
def test_no_card_is_typed_while_it_would_be_an_overdraw(opens):
    table = Dealing({"rounds.open": opens, "rounds.early_cards": "seal"})
    table = table.play() if opens == "dealer" else table.scan("9S 2D KH 5C")
    assert table.do("round").say("enter 4D") == "no card is owed now"
    assert table.wait(3).do("enter 4D").incident is None
