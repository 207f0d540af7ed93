"""A slice of `benchmarks/edits.py`."""

import pytest

from benchmarks.edits import ALIKE, ORDER, SET_UPS, SKIP, WRONG_CARD, prove
from table_controller.game.calls import SideCall
from table_controller.table.devices import sightings


@pytest.mark.parametrize("name", SET_UPS)
def test_no_edit_of_the_inputs_publishes_a_wrong_result_but_through_a_known_gap(name):
    witnessed = "witness" in name
    counts, failures = prove(SET_UPS[name], range(1 if witnessed else 2))
    assert failures == []
    assert counts["single", "edits"] > 1500
    gaps = {excuse for kind, excuse in counts if kind == "single"} - {"edits"}
    if name.startswith("call"):
        assert gaps <= ({ALIKE} if witnessed else set())
    else:
        assert gaps == ({ALIKE} if witnessed else {SKIP, WRONG_CARD, ORDER})


def test_the_edits_find_what_doubtful_lets_through():
    assert prove(["rounds.confirm=doubtful"], [0])[1]


def test_the_edits_find_a_call_that_ignores_the_totals(monkeypatch):
    monkeypatch.setattr(SideCall, "__eq__", lambda one, other: one.cards == other.cards)
    assert prove(SET_UPS["call"], [0])[1]


def test_the_edits_find_a_witness_that_agrees_with_anything(monkeypatch):
    monkeypatch.setattr(sightings, "account_of", lambda *_: sightings.Account("agrees"))
    assert prove(SET_UPS["call, with a witness"], [0])[1]
