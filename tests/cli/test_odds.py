import json
import re
from fractions import Fraction

from typer.testing import CliRunner

from table_controller.cli.main import build_app


def odds(*arguments):
    return CliRunner().invoke(build_app("odds"), ["odds", *map(str, arguments)])


def row(result, title):
    return next(line for line in result.stdout.splitlines() if line.startswith(f"{title}  "))


def test_a_fresh_shoe_has_the_known_edges():
    result = odds()
    assert result.exit_code == 0
    assert row(result, "Banker").endswith("0.95:1  45.8597%   9.5156%  44.6247%     1.0579%")


def test_a_payout_that_favours_the_player_is_a_finding():
    result = odds("--set", "bets.tie.pays=10", "--set", "bets.either_pair.offered=false")
    assert result.exit_code == 1
    assert row(result, "Tie").endswith("-4.6716%  FAVOURS THE PLAYER")
    assert "Either Pair" not in result.stdout


def test_after_a_log_the_odds_are_those_of_the_cards_left(tmp_path):
    log = tmp_path / "shoe.log"
    log.write_text("!set game.decks=1\n!set game.bonus_until=1\n9S 9H 9D 9C\n")
    document = json.loads(odds(log, "--json").stdout)
    assert (document["cards"], document["round"]) == (48, 2)
    assert Fraction(document["bets"]["player_pair"]["exact"]["win"]) == Fraction(3, 47)
    assert document["bets"]["player_bonus"]["open"] is False


def test_a_log_that_ends_held_is_refused_since_its_later_cards_were_not_counted(tmp_path):
    (tmp_path / "held.log").write_text("9S\n!defective\n2H 3H 4H\n")
    assert "held (defective_barcode)" in str(odds(tmp_path / "held.log").exception)


def test_it_says_which_side_bets_are_open_to_card_counting():
    offered = "--set", "bets.dragon_seven.offered=true"
    bets = json.loads(odds(*offered, "--json").stdout)["bets"]
    assert bets["dragon_seven"]["beaten_from"] < 30 < 55 < bets["player_pair"]["beaten_from"]
    assert (bets["banker"]["beaten_from"], bets["player_pair"]["until"]) == (None, 60)
    assert re.search(r"Dragon 7 +\d+ +the end  OPEN TO COUNTING", odds(*offered).stdout)
