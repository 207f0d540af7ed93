"""`odds`: each bet's chances and house edge."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from table_controller.cli.options import Config, Sets
from table_controller.errors import InputError

if TYPE_CHECKING:
    from table_controller.game.odds import BetOdds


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
    Exits 1 if a bet that is open favours the player.
    """
    import json
    from collections import deque

    from table_controller.game.bets import decimal_text
    from table_controller.game.odds import LEAST_CARDS, bet_odds
    from table_controller.scanlog.replay import Replay
    from table_controller.settings.loading import Layers
    from table_controller.table import state_document
    from table_controller.table.play import rounds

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
    bets = bet_odds(shoe, {name: bet.pays for name, bet in game.bets.items()})
    if as_json:
        document = {name: _as_json(bet, name in open_bets) for name, bet in bets.items()}
        print(json.dumps({"cards": cards, "round": next_round, "bets": document}, indent=2))
    else:
        print(f"Round {next_round}, from {cards} of {52 * game.decks} cards\n")
        print(f"{'Bet':22}{'Pays':>10}{'Wins':>10}{'Pushes':>10}{'Loses':>10}{'House edge':>12}")
        for name, bet in bets.items():
            pays = [decimal_text(gain) for gain in game.bets[name].pays.values()]
            print(_as_row(name, bet, pays, name in open_bets))
    if any(bet.house_edge < 0 for name, bet in bets.items() if name in open_bets):
        raise Exit(1)


def _as_json(bet: "BetOdds", is_open: bool) -> dict[str, object]:
    shares = bet._asdict().items()
    exact = {name: str(share) for name, share in shares}
    return {"open": is_open, **{name: float(share) for name, share in shares}, "exact": exact}


def _as_row(name: str, bet: "BetOdds", pays: list[str], is_open: bool) -> str:
    from table_controller.game.bets import BETS

    least, most = min(pays, key=float), max(pays, key=float)
    odds = f"{most}:1" if least == most else f"{least}-{most}:1"
    chances = "".join(f"{float(share):10.4%}" for share in (bet.win, bet.push, bet.lose))
    remark = "  closed" if not is_open else "  FAVOURS THE PLAYER" if bet.house_edge < 0 else ""
    return f"{BETS[name].title:22}{odds:>10}{chances}{float(bet.house_edge):12.4%}{remark}"
