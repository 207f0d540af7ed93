"""`odds`: each bet's chances and house edge."""

import sys
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from table_controller.cli.options import Config, Sets
from table_controller.errors import InputError

if TYPE_CHECKING:
    from table_controller.game.odds import BetOdds
    from table_controller.game.ways import Ways


def odds(
    log: Annotated[
        Path | None,
        Argument(metavar="[LOG]", help="A scan log, or - for standard input. None: a fresh shoe."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Exact chances and house edge of every bet, under this table's payouts.

    With a log, they are for the next round, from the cards that its last shoe has not shown.
    It also says from which round of a shoe card counting would beat each side bet.
    Exits 1 if a bet that is open favours the player.
    """
    import json
    from collections import deque

    from table_controller.game.counting import ONE_SHOE_IN, beaten_from
    from table_controller.game.odds import LEAST_CARDS, bet_odds
    from table_controller.scanlog.replay import Replay
    from table_controller.settings.loading import Layers
    from table_controller.table import state_document
    from table_controller.table.context import view_of_bet
    from table_controller.table.play import rounds
    from table_controller.text import printable

    replay = Replay(Layers.read(config, sets))
    deque(replay.run(log or ()), maxlen=0)
    state, shoe = replay.table.state, replay.table.cards_left()
    if state.incident:
        raise InputError(
            f"{log}: it ends with the table held ({state.incident.kind}), so the cards that are "
            "left are not known. `replay` shows where; close the incident there, as with !resume"
        )
    if (cards := sum(shoe.values())) < LEAST_CARDS:
        raise InputError(f"{log}: {cards} cards are left, and a round may need {LEAST_CARDS}")
    game = state_document.game_in_view(state)
    if log and not state.shoe.in_play:
        print("The log ends with no shoe in play: this is for a fresh one.", file=sys.stderr)
    next_round = state.shoe.rounds + 1 if state.shoe.in_play else 1
    open_bets = rounds.next_bets(state, game, next_round)
    bets, views = bet_odds(shoe, game.ways), {name: view_of_bet(game, name) for name in game.bets}
    side_bets = {name: view.ways for name, view in views.items() if not view.backs}
    beaten = beaten_from(game.decks, side_bets)
    if as_json:
        document = {
            name: _as_json(bet, name in open_bets)
            | {"until": game.last_rounds.get(name), "beaten_from": beaten.get(name)}
            for name, bet in bets.items()
        }
        print(json.dumps({"cards": cards, "round": next_round, "bets": document}, indent=2))
    else:
        titles = {name: printable(view.title or name) for name, view in views.items()}
        width = max([22, *(len(title) + 2 for title in titles.values())])
        print(f"Round {next_round}, from {cards} of {52 * game.decks} cards\n")
        print(
            f"{'Bet':{width}}{'Pays':>10}{'Wins':>10}{'Pushes':>10}{'Loses':>10}{'House edge':>12}"
        )
        for name, bet in bets.items():
            print(f"{titles[name]:{width}}{_as_row(bet, game.ways[name], name in open_bets)}")
        print(
            "\nCard counting beats a side bet once it favours the player in one shoe of "
            f"{ONE_SHOE_IN}.\nThis is an estimate, good to a few rounds.\n"
        )
        print(f"{'Side bet':{width}}{'Beaten from round':>20}{'Open until round':>20}")
        for name, first in beaten.items():
            last = game.last_rounds.get(name)
            is_open = first and (last is None or first <= last)
            until = (
                f"{'the end' if last is None else last:>20}{'  OPEN TO COUNTING' * bool(is_open)}"
            )
            print(f"{titles[name]:{width}}{first or 'never':>20}{until}")
    if any(bet.house_edge < 0 for name, bet in bets.items() if name in open_bets):
        raise Exit(1)


def _as_json(bet: "BetOdds", is_open: bool) -> dict[str, object]:
    shares = bet._asdict().items()
    exact = {name: str(share) for name, share in shares}
    return {"open": is_open, **{name: float(share) for name, share in shares}, "exact": exact}


def _as_row(bet: "BetOdds", ways: "Ways", is_open: bool) -> str:
    pays = sorted({way.pays for way in ways} - {"0"} or {"0"}, key=Decimal)
    odds = f"{pays[0]}:1" if len(pays) == 1 else f"{pays[0]}-{pays[-1]}:1"
    chances = "".join(f"{float(share):10.4%}" for share in (bet.win, bet.push, bet.lose))
    remark = "  closed" if not is_open else "  FAVOURS THE PLAYER" if bet.house_edge < 0 else ""
    return f"{odds:>10}{chances}{float(bet.house_edge):12.4%}{remark}"
