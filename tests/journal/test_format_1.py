"""Every release has to go on from a journal that the first one wrote."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from table_controller.contract.requests import Reply, Request
from table_controller.game.cards import DECK
from table_controller.journal.reader import reading
from table_controller.journal.writer import Journal, _digest
from table_controller.storage.sqlite import format_of
from tests.support.journal import NOON, Dealer, command, replayed, tamper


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


def test_only_a_table_migrates_it_and_the_chain_stays_the_same(kept, tmp_path):
    def contents(folder):
        with reading(folder) as reader:
            return format_of(reader.db), reader.batch(1), reader.state()

    assert command("backup", "--data-dir", kept, tmp_path / "copy").status == 0
    before = contents(kept)
    assert (before[0], contents(tmp_path / "copy")) == (1, before)
    Journal(kept, "table-1").close()
    assert contents(kept) == (2, *before[1:])
    assert command("verify", "--data-dir", kept).status == 0


def test_a_refusal_that_it_stored_is_repeated_as_given(kept):
    request = Request("undo", "anna", False, id="old")
    tamper(kept, f"INSERT INTO replies VALUES ('old', x'{_digest(request).hex()}', 0, 0, 'no')")
    with closing(Journal(kept, "table-1")) as journal:
        assert journal.reply_to(request) == Reply(False, "no", "as_given", {"text": "no"})
