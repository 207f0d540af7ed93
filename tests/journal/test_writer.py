import json
import sqlite3
import stat
import time

import pytest

from table_controller.commissioning.doctor.journal import check_journal
from table_controller.contract.inputs import Scan
from table_controller.contract.requests import Reply, Request
from table_controller.errors import InputError
from table_controller.journal.database import FILE_NAME
from table_controller.journal.reader import reading
from table_controller.journal.writer import Answer, Journal
from table_controller.words import refusal
from tests.support.journal import PLAYER_NATURAL, Dealer, tamper


def test_a_second_controller_is_refused_until_the_first_has_stopped(tmp_path):
    with Dealer(tmp_path), pytest.raises(InputError, match="another controller is already"):
        Journal(tmp_path, "table-1")
    Journal(tmp_path, "table-1").close()


def test_a_journal_belongs_to_one_table(tmp_path):
    Journal(tmp_path, "table-1").close()
    with pytest.raises(InputError, match="belongs to table table-1, not table-2"):
        Journal(tmp_path, "table-2")


def test_a_newer_format_is_refused_and_left_untouched(tmp_path):
    Journal(tmp_path, "table-1").close()
    tamper(tmp_path, "PRAGMA user_version = 3; DROP TABLE origin")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        Journal(tmp_path, "table-1")
    with pytest.raises(InputError, match=r"format 3.*Upgrade"), reading(tmp_path):
        pass
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_other_files_are_not_taken_for_a_journal(tmp_path):
    tamper(tmp_path, "CREATE TABLE recipes (name)")
    with pytest.raises(InputError, match="not a table's journal"):
        Journal(tmp_path, "table-1")
    (tmp_path / FILE_NAME).write_text("a shopping list " * 100)
    with pytest.raises(InputError, match="damaged"):
        Journal(tmp_path, "table-1")
    with pytest.raises(InputError, match="it is a file"):
        Journal(tmp_path / FILE_NAME, "table-1")


def test_a_folder_of_any_name_is_made_for_its_owner_alone(tmp_path):
    folder = tmp_path / "Tisch 1 ♠?mode=ro#%41"
    Journal(folder, "table-1").close()
    assert (folder / FILE_NAME).exists()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_in_a_folder_that_others_can_read_the_files_are_the_owners_alone(tmp_path):
    with Dealer(tmp_path):
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("journal*")} == {0o600}


def test_the_checkup_fails_for_a_journal_that_is_ahead_of_the_clock(tmp_path):
    with (
        Dealer(tmp_path, now=int(time.time() + 3600) * 1000),
        pytest.raises(InputError, match="seconds ahead"),
    ):
        check_journal(tmp_path, "table-1")


def test_each_journal_is_a_stream_of_its_own(tmp_path):
    with Dealer(tmp_path / "a") as one, Dealer(tmp_path / "b") as other:
        stream = one.state.stream
        one.restart()
        assert one.state.stream == stream != other.state.stream


def test_an_input_its_events_and_the_state_are_committed_together_or_not_at_all(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.close_bets()
        answer = Answer(Request("round", "anna", False, id="1"), Reply(True))
        dealer.recorder.apply(Scan("9S"), dealer.now)
        dealer.recorder.commit(answer)
        dealer.recorder.apply(Scan("2H"), dealer.now)
        with pytest.raises(sqlite3.IntegrityError):  # in the transaction's last statement
            dealer.recorder.commit(answer)
        dealer.restart()
        assert (dealer.state.player.cards, dealer.state.banker.cards) == (["9S"], [])
        assert not any(b"2H" in entry.input for entry in dealer.journal.reader.batch(1))


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM entries WHERE number = (SELECT max(number) FROM entries)",
        "UPDATE state SET saved = CAST(replace(saved, '9S', '8S') AS BLOB)",
        "DELETE FROM state",
    ],
)
def test_no_table_starts_from_a_state_that_is_not_the_last_rows(tmp_path, damage):
    with Dealer(tmp_path) as dealer:
        dealer.deal("9S")
    tamper(tmp_path, damage)
    with pytest.raises(InputError, match="is damaged"):
        Journal(tmp_path, "table-1")


@pytest.mark.parametrize("reply", [Reply(True), Reply.refusing(refusal("resend_ahead", last=7))])
def test_a_repeat_gets_the_first_replys_code_and_facts_after_a_restart(tmp_path, reply):
    request = Request("round", "anna", False, id="1")
    with Dealer(tmp_path) as dealer:
        dealer.recorder.apply(Scan("9S"), dealer.now)
        dealer.recorder.commit(Answer(request, reply))
        dealer.restart()
        assert dealer.journal.reply_to(request) == reply


def test_the_outbox_gives_the_published_bytes_from_any_sequence(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal_shoe(rounds=3)
        for after in range(len(dealer.events) + 2):
            for limit in (1, 5, 1000):
                served = dealer.journal.outbox.events_after(after, limit)
                assert served == dealer.events[after : after + limit]


def test_what_was_delivered_is_remembered(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        dealer.journal.outbox.mark_delivered(4)
        dealer.restart()
        assert json.loads(dealer.journal.outbox.events_after(4, 1)[0])["sequence"].endswith("05")
        assert dealer.journal.outbox.delivered() == 4


def test_the_checkup_describes_a_journal_without_making_or_locking_one(tmp_path):
    assert "none yet" in check_journal(tmp_path / "new", "table-1")
    assert not (tmp_path / "new").exists()
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        assert f"{len(dealer.events)} not yet delivered" in check_journal(tmp_path, "table-1")
        with pytest.raises(InputError, match="belongs to table table-1"):
            check_journal(tmp_path, "table-2")
