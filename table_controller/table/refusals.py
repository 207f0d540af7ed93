"""When each command does not fit, in words for whoever gave it."""

from collections.abc import Callable

from table_controller.contract.inputs import Command
from table_controller.table.commands.vocabulary import VOCABULARY
from table_controller.table.context import TableContext
from table_controller.table.play import holds, rounds, shoes
from table_controller.table.state import Played, State

CHANGE_FIRST = "new cards are due: change them, then give `shoe new-cards`"
NOT_ON_RECORD = "that earlier shoe's round is already voided, had no result, or is not on record"


def why_not(table: TableContext, command: Command) -> str | None:
    state = table.state
    if VOCABULARY[command.name].manager_only and not command.manager:
        return "only a manager may do that"
    if command.incident and command.incident != (state.incident and state.incident.id):
        return "that incident is already closed"
    names_its_round = command.name == "void" and not command.argument.isdecimal()
    shown = state.round or state.previous
    if command.round_id and command.round_id != (shown and shown.key[2]) and not names_its_round:
        about = state.incident and command.incident and state.incident.key
        if not (about and about[2] == command.round_id and command.name != "cancel"):
            return "it was meant for another round"
    if command.name == "void":
        return _void(table, command)
    return why_not_now(state, command.name, command.argument)


def why_not_now(state: State, name: str, argument: str = "") -> str | None:
    check = _CHECKS.get(name)
    return check(state, argument) if check else None


def named_round(table: TableContext, name: str) -> tuple[int, int] | None:
    """The shoe and round that a number or an id names."""
    numbers = name.removeprefix(f"{table.origin}.").split(".")
    if not all(number.isascii() and number.isdecimal() for number in numbers):
        return None
    if len(numbers) == 1 and numbers == [name]:
        return table.state.shoe.number, int(name)
    if len(numbers) == 2 and name == table.round_id(int(numbers[0]), int(numbers[1])):
        return int(numbers[0]), int(numbers[1])
    return None


def result_of(state: State, number: int) -> Played | None:
    return next((played for played in state.shoe.results if played.round == number), None)


def _held(state: State) -> str | None:
    if state.incident is None:
        return None
    ways = ", ".join(holds.closing_commands(state))
    return f"the table is held ({state.incident.kind}) until one of: {ways}"


def _round_in_the_way(state: State) -> str | None:
    """A round that is still owed a card is not in the way: that is an underdraw."""
    if state.incident:
        return _held(state)
    if state.round and state.round.bets_open:
        return "a round is already open for bets"
    if state.round and state.round.phase == "confirming":
        return "a result is waiting: check the cards, then `confirm` or `rescan`"
    return None


def _no_shoe(state: State) -> str | None:
    if shoes.in_play(state) or shoes.starts_unasked(state):
        return None
    return CHANGE_FIRST if state.change_reasons else "the shoe is over: shuffle, then give `shoe`"


def _round(state: State, _: str) -> str | None:
    if state.round or state.incident:
        return _round_in_the_way(state)
    if reason := _no_shoe(state):
        return reason
    new_shoe_burns = shoes.starts_unasked(state) and state.rules.game.burn != "none"
    if state.shoe.stage == "burning" or new_shoe_burns:
        return "the burn comes first: scan the shoe's first card"
    return rounds.why_no_bets(state)


def _shoe(state: State, argument: str) -> str | None:
    if state.round or state.incident:
        return _round_in_the_way(state)
    return CHANGE_FIRST if state.change_reasons and not argument else None


def _cut(state: State, _: str) -> str | None:
    if state.shoe.stage == "ended" or _no_shoe(state):
        return "no shoe is in play"
    if state.shoe.last_round is not None:
        return f"the cutting card is already out: round {state.shoe.last_round} is the last"
    return None


def _defective(state: State, _: str) -> str | None:
    # A silent scanner keeps a dealer trying until the round has timed out.
    if state.incident and state.incident.kind != "card_timeout":
        return _held(state)
    return None if holds.card_could_be_dealt(state) else "no card is owed now"


def _confirm(state: State, _: str) -> str | None:
    if state.round is None or state.round.phase != "confirming":
        return "no result is waiting"
    return _held(state)


def _rescan(state: State, _: str) -> str | None:
    if state.round is None:
        return "no round is in play"
    if state.incident:
        return None if state.incident.kind in holds.CLOSED_BY_RESCAN else _held(state)
    if state.round.bets_open and not (state.rules.seal and state.round.sealed):
        return "no card has been scanned yet"
    return None


def _enter(state: State, card: str) -> str | None:
    if state.incident and state.incident.kind in holds.NO_CARD_TO_ENTER:
        return _held(state)
    if not holds.card_could_be_dealt(state):
        return "no card is owed now"
    if state.round and state.round.bets_open:
        # Whether the shoe can hold the card would give it away: that is checked when it is dealt.
        return "the shoe is dealing this hand" if state.round.from_shoe else None
    if shoes.in_play(state) and state.shoe.seen.get(card, 0) >= state.shoe.game.decks:
        return "every copy of that card has come out already"
    return None


def _undo(state: State, _: str) -> str | None:
    if state.round is None:
        return "no round is in play; `void` overturns a result"
    return None if state.round.dealt or state.round.sealed else "the round has no card yet"


def _resume(state: State, argument: str) -> str | None:
    if state.incident is None:
        return "the table is not held"
    return holds.why_not_keep(state) if argument else None


def _cancel(state: State, _: str) -> str | None:
    if state.round or state.incident:
        return None
    return "no round is in play; `void` overturns a result"


def _void(table: TableContext, command: Command) -> str | None:
    state, named = table.state, named_round(table, command.argument)
    if named is None:
        return "this table has no such round: give its id, or its number in this shoe"
    shoe, number = named
    if shoe > state.shoe.number:
        return "that shoe has not been dealt yet"
    if shoe < state.shoe.number:
        return None if command.on_record else NOT_ON_RECORD
    if state.round and state.round.key[1] == number:
        return f"round {number} has no result yet; `cancel` ends it"
    played = result_of(state, number)
    if played is None:
        return f"round {number} of this shoe has no result. For an earlier shoe, give its id"
    return f"round {number} is already voided" if played.voided else None


def _end_shoe(state: State, _: str) -> str | None:
    if state.round:
        return "a round is in play: finish it or `cancel` it first"
    return None if shoes.in_play(state) else "no shoe is in play"


_CHECKS: dict[str, Callable[[State, str], str | None]] = {
    "shoe": _shoe,
    "round": _round,
    "cut": _cut,
    "defective": _defective,
    "confirm": _confirm,
    "rescan": _rescan,
    "pause": lambda state, _: _held(state),
    "close": lambda state, _: "the table is already closed" if state.closing else None,
    "open": lambda state, _: None if state.closing else "the table is already open",
    "enter": _enter,
    "undo": _undo,
    "resume": _resume,
    "cancel": _cancel,
    "end-shoe": _end_shoe,
}
