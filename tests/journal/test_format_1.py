"""Every release has to go on from a journal that the first one wrote."""

import json
import shutil
from pathlib import Path

import pytest

from table_controller.game.cards import DECK
from tests.support.journal import NOON, Dealer, command, replayed


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "kept")


def test_it_can_be_verified_searched_and_exported(kept, tmp_path):
    assert command("verify", "--data-dir", kept).status == 0
    rounds = json.loads(command("history", "--data-dir", kept, "--format", "json").out)
    assert [record["outcome"] for record in rounds] == ["voided", "result", "in_play"]
    events = replayed(command("export", "--data-dir", kept, "--shoe", 2).out, tmp_path)
    results = [data for kind, _, data in events if kind == "round.result"]
    assert [data.pop("checked_by") for data in results] == [[], []]  # a later release's field
    assert results == [record["result"] for record in rounds[:2]]


def test_the_table_finishes_its_round_under_that_shoes_own_odds(kept):
    with Dealer(kept, now=NOON + 600_000) as dealer:
        state = dealer.state
        assert (state.shoe, state.round, state.dealer) == (2, 3, "anna")
        assert (state.player.cards, state.banker.cards) == (["8S", "KD"], ["8H"])
        assert state.incident.kind == "defective_barcode"
        assert sum(dealer.table.cards_left().values()) == 8 * len(DECK) - 11
        assert len(dealer.table.results[1]) == 1
        assert (
            int(json.loads(dealer.events[0])["sequence"]) == dealer.journal.outbox.delivered() + 1
        )
        dealer.command("enter QC")
        dealer.command("confirm")
        assert dealer.of_type("round.result")[0]["data"]["payouts"]["tie"] == "9"
    assert command("verify", "--data-dir", kept).status == 0
