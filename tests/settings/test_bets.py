"""Bets that a studio offers or declares, from its settings to the payouts."""

import re

import pytest

from table_controller import InputError, replay
from table_controller.runtime.controller import Controller
from table_controller.scanlog.spelling import spell
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers
from tests.support.screens import settings_of

NATURAL_TIE = """
[bets.natural_tie]
title = 'Natural "Tie" #1'
until = 2
ways = [
  { name = "nines",  when = { winner = "tie", natural = true, player_total = 9 }, pays = 60 },
  { name = "eights", when = { winner = "tie", natural = true }, pays = 40.50 },
  { when = { winner = "tie", cards = [5, 6] }, pays = 0 },
]
"""
TIES = ["9S 9H KD KC", "8S 8H KD KC", "9D 9C QD QC"]


def read(tmp_path, text, *pairs):
    (tmp_path / "table.toml").write_text(text)
    return Layers.read(tmp_path / "table.toml", pairs).settings()


def exported(settings):
    return spell(configure(settings), None).splitlines()


def paid(day, bet):
    return [e["data"]["payouts"].get(bet) for e in day.events if e["type"] == "round.result"]


def test_a_studios_bet_is_published_and_paid_until_its_last_round(tmp_path):
    lax = "rounds.confirm=never", "rounds.open=first-card"
    settings = read(tmp_path, NATURAL_TIE, "bets.natural_tie.pays.nines=70", *lax)
    day = replay([*exported(settings), *TIES])
    assert paid(day, "natural_tie") == ["70", "40.5", None]
    terms = day.state["limits"]["natural_tie"]
    assert (terms["title"], terms["pays"]) == (
        'Natural "Tie" #1',
        {"nines": "70", "eights": "40.5"},
    )
    assert terms["ways"][2] == {
        "name": "push",
        "when": {"winner": "tie", "cards": [5, 6]},
        "pays": "0",
    }
    withdrawn = replay([*exported(settings), *exported(read(tmp_path, "", *lax)), *TIES])
    assert paid(withdrawn, "natural_tie") == [None] * 3


def test_the_markets_bets_are_off_until_offered():
    hand = ["2S 6C 3S KH KD"]
    assert paid(replay(hand, {"bets.lucky_six.pays.two_cards": 13}), "lucky_six") == [None]
    assert paid(replay(hand, {"bets.lucky_six.offered": True}), "lucky_six") == ["12"]


@pytest.mark.parametrize(("pays", "due"), [(30, "30"), ({"both": 200}, "200"), ({}, "25")])
def test_two_perfect_pairs_pay_more_only_where_that_is_set(pays, due):
    assert paid(replay(["4S 9C 4S 9C"], {"bets.perfect_pair.pays": pays}), "perfect_pair") == [due]


def test_a_bets_own_last_round_beats_its_groups():
    day = replay(TIES, {"game.pairs_until": 1, "bets.either_pair.until": 2})
    assert [paid(day, bet).count("-1") for bet in ("player_pair", "either_pair")] == [1, 2]


@pytest.mark.parametrize(
    ("ways", "cause"),
    [
        (
            '{when={winer="tie"},pays=8}',
            "way 1: when: there is no fact 'winer'. Did you mean winner?",
        ),
        ("{when={natural=1},pays=8}", "natural is one of true, false, and not 1"),
        ("{when={margin=[9,10]},pays=8}", "and not 10"),
        ("{when={cards=[[4]]},pays=8}", "cards is one of 4, 5, 6"),
        ("{when={natural=true,cards=5},pays=8}", "can never decide: no hand meets"),
        ("{when={cards=[]},pays=8}", "can never decide: no hand meets"),
        (
            "{when={cards=4},pays=1},{when={natural=true},pays=1}",
            "way 2 (win) can never decide: earlier",
        ),
        ("{when={cards=4},pays=1},{when={cards=5},pays=2}", "way 2 (win) needs a `name`"),
        ("{when={cards=4},pays=0}", "never wins"),
        ("", "never wins"),
        ("{when={cards=4}}", "way 1: pays: a way has"),
        ("{when={cards=4},pays=-1}", "way 1: pays"),
        ("{when={cards=4},pays=nan}", "way 1: pays"),
        ("4", "it is a list"),
        ("{when={cards=4},pays=1}," * 17, "at most 16 ways"),
    ],
)
def test_a_wrong_declaration_names_the_bet_and_the_cause(tmp_path, ways, cause):
    with pytest.raises(InputError, match=rf"table\.toml: bets\.mine\.ways: .*{re.escape(cause)}"):
        read(tmp_path, f"bets.mine.ways = [{ways}]\nbets.tie.max = 5")


def test_a_bets_name_is_one_that_an_export_can_spell(tmp_path):
    with pytest.raises(InputError, match=r"my bet.*a name has up to 64 letters"):
        read(tmp_path, 'bets."my bet".ways = [{when={cards=4},pays=1}]')


def test_bets_are_limited_in_number_and_size(tmp_path):
    def bets(count, ways):
        listed = ",".join(
            f"{{when={{margin={n},player_pair=['none','pair','perfect'],cards=[4,5,6]}},pays=1}}"
            for n in range(ways)
        )
        return "\n".join(f"bets.own{number}.ways=[{listed}]" for number in range(count))

    assert len(read(tmp_path, bets(47, 5)).bets.offered()) == 57
    with pytest.raises(InputError, match="at most 64 bets"):
        read(tmp_path, bets(48, 1))
    with pytest.raises(InputError, match="at most 48 KiB"):
        read(tmp_path, bets(47, 10))


@pytest.mark.parametrize(
    ("pays", "fault"), [("9.5", "favours the player"), ("0.095", "keeps over 35%")]
)
def test_a_live_table_refuses_an_unusual_edge_unless_it_is_marked(tmp_path, pays, fault):
    with pytest.raises(InputError, match=rf"^banker {fault}.*bets\.banker\.unusual"):
        Controller(settings_of({"bets.banker.pays": pays}), tmp_path)
    Controller(settings_of({"bets.banker.pays": pays, "bets.banker.unusual": True}), tmp_path)
    assert paid(replay(["2S 6C 3S KH KD"], {"bets.banker.pays": pays}), "banker") == [pays]
