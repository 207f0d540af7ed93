from functools import partial

import pytest

from benchmarks.campaign import (
    NAMES,
    NAMES_WITH_WITNESS,
    SET_UPS,
    STRAY,
    WITNESS,
    failures_of,
    write_unique_codes,
)
from simulators.faults import Faults
from simulators.habits import Habits
from simulators.mistakes import MISTAKES
from table_controller.settings.loading import Layers
from table_controller.simulation import campaign
from table_controller.simulation.campaign import FAULT_FREE, run_campaign
from table_controller.simulation.virtual import VirtualTable
from table_controller.table.play import rounds

IRREGULAR = "rounds.confirm=irregular"
DOUBTFUL = "rounds.confirm=doubtful"


def settings(*sets):
    return Layers.read(None, sets).settings()


def untold(tally):
    return {name for names in tally.untold for name in names}


def make_often(monkeypatch, *names, witness=0):
    chosen = [mistake for mistake in MISTAKES if mistake.name in names]
    monkeypatch.setattr(
        campaign, "Faults", partial(Faults, 0.9, 0, chosen, second=0, witness=witness)
    )


@pytest.mark.parametrize(
    ("name", "mistakes"), [("careful", NAMES), ("a witness", NAMES_WITH_WITNESS)]
)
def test_every_mistake_is_made_and_no_fault_free_hand_suffers(name, mistakes):
    set_up = SET_UPS[name]
    tally = run_campaign(settings(*set_up.sets), seed=1, rounds=1500)
    assert (failures_of(set_up, tally), tally.results) == ([], 1500)
    assert set(tally.hands) == {*mistakes, FAULT_FREE}
    assert tally.twins > 50
    assert tally.asked[FAULT_FREE] <= set_up.most_asked * tally.hands[FAULT_FREE]


def test_noise_gets_past_a_witness_only_if_both_readers_err_alike(monkeypatch):
    make_often(monkeypatch, "line noise", witness=1)
    tally = run_campaign(settings(*WITNESS), seed=1, rounds=1000)
    assert (untold(tally), tally.failures) == (set(), [])
    assert tally.erred_alike


@pytest.mark.parametrize("name", SET_UPS)
def test_a_set_up_lets_through_no_wrong_result_but_those_that_the_docs_own_up_to(name, tmp_path):
    write_unique_codes(codes := tmp_path / "codes.csv")
    sets = [pair.replace("{codes}", str(codes)) for pair in SET_UPS[name].sets]
    assert (
        failures_of(
            SET_UPS[name], run_campaign(settings(*sets), 2, 150, habits=SET_UPS[name].habits)
        )
        == []
    )


@pytest.mark.parametrize(
    "sets",
    [
        "rounds.open=dealer game.after_cut=one-more game.scan_order=by-hand",
        "rounds.open=first-card game.burn=scanned game.new_shoe=auto",
        "rounds.early_cards=seal game.burn=first-card game.decks=2 cards.codes=suit-letter",
        "rounds.early_cards=seal devices.shoe.driver=angel-eye",
        "rounds.early_cards=seal devices.shoe.driver=bee-tek",
        "devices.scanner.driver=keyboard devices.scanner.layout=fr",
        "rounds.card_timeout_seconds=0 scans.repeat_ms=2000 scans.read_attempts=100",
    ],
)
def test_the_staff_follow_any_procedure_that_the_settings_choose(sets):
    tally = run_campaign(settings(*sets.split()), seed=3, rounds=150)
    assert (tally.failures, tally.results) == ([], 150)


@pytest.mark.parametrize(
    "mistake",
    [
        "scanning twice",
        "holding a card over the scanner",
        "scanning during a pause",
        "an unplugged cable",
    ],
)
def test_confirming_doubtful_results_is_what_stops_double_and_lost_scans(mistake, monkeypatch):
    make_often(monkeypatch, mistake)
    assert untold(run_campaign(settings(DOUBTFUL), 4, 250)) == set()
    assert untold(run_campaign(settings("rounds.confirm=never"), 4, 250)) == {mistake}


@pytest.mark.parametrize(
    "mistake",
    ["an earlier card read again", "an ignored failed read", "a stray rescan", "twins in a burst"],
)
def test_irregular_stops_what_doubtful_lets_through(mistake, monkeypatch):
    make_often(monkeypatch, mistake)
    rounds = 600 if "twins" in mistake else 100
    assert untold(run_campaign(settings(IRREGULAR), 4, rounds)) == set()
    assert untold(run_campaign(settings(DOUBTFUL), 4, rounds)) == {mistake}


@pytest.mark.parametrize(
    "sets",
    [
        "devices.shoe.driver=serial rounds.open=first-card game.burn=first-card",
        "devices.shoe.driver=angel-eye rounds.early_cards=seal",
        "devices.shoe.driver=camera game.scan_order=by-hand game.burn=scanned",
        "devices.scanner.driver=bee-tek devices.shoe.driver=ssi",
    ],
)
def test_any_card_driver_can_be_the_witness(sets):
    tally = run_campaign(settings("devices.shoe.role=witness", *sets.split()), 3, 100)
    assert tally.failures == []
    assert all(STRAY in names for names in tally.untold)
    assert tally.asked[FAULT_FREE] <= 3


def test_a_skipped_scan_can_go_unnoticed_unless_a_witness_or_the_dealer_checks(monkeypatch):
    make_often(monkeypatch, "skipping a scan")
    assert untold(run_campaign(settings(*WITNESS), 5, 100)) == set()
    assert untold(run_campaign(settings(IRREGULAR), 5, 100)) == {"skipping a scan"}
    assert untold(run_campaign(settings("rounds.confirm=always"), 5, 100)) == set()


@pytest.mark.parametrize(
    "mistake", ["skipping a scan", "a misread", "scanning Banker first", "two cards swapped"]
)
def test_the_call_stops_what_a_scanner_cannot_notice_whatever_the_dealer_confirms(
    mistake, monkeypatch
):
    make_often(monkeypatch, mistake)
    careless = Habits(confirms_anything=True)
    assert untold(run_campaign(settings(), 4, 150, habits=careless)) == set()
    assert untold(run_campaign(settings(IRREGULAR), 4, 150, habits=careless)) == {mistake}


def test_a_first_card_table_loses_cards_to_an_outage_unless_it_confirms_after_one(monkeypatch):
    make_often(monkeypatch, "an unplugged cable")
    first_card = "rounds.open=first-card"
    assert untold(run_campaign(settings(first_card), 4, 200)) == set()
    assert untold(run_campaign(settings(first_card, DOUBTFUL), 4, 400)) == {"an unplugged cable"}
    careful = settings(first_card, DOUBTFUL, "rounds.confirm_after_outage=true")
    assert untold(run_campaign(careful, 4, 400)) == set()


def test_a_worn_card_that_the_shoes_count_refuses_costs_the_round_and_no_more(monkeypatch):
    make_often(monkeypatch, "a card from another shoe", "a worn barcode")
    chosen = settings("game.decks=1")
    beats = VirtualTable(chosen, 1, campaign.Faults()).play(300)
    refused = [e for beat in beats for e in beat.events if e.type == "command.refused"]
    assert "enter" in [event.data.command for event in refused]
    assert run_campaign(chosen, 1, 300).failures == []


def test_a_table_that_misnames_the_winner_is_found_out_with_a_seed_to_reproduce_it(monkeypatch):
    true_outcome = rounds.outcome_of
    monkeypatch.setattr(rounds, "outcome_of", lambda player, banker: true_outcome(banker, player))
    failure = run_campaign(settings(IRREGULAR), seed=6, rounds=20).failures[0]
    assert failure.startswith("--seed 6 --rounds ")
    assert "a wrong result in a fault-free hand" in failure


def test_a_table_that_never_gives_a_result_is_reported_as_stuck(monkeypatch):
    monkeypatch.setattr(rounds, "publish_result", lambda *_, **__: None)
    assert "stuck" in run_campaign(settings(), seed=7, rounds=5).failures[0]
