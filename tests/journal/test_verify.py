import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from table_controller.journal.database import FILE_NAME
from tests.support.journal import Dealer, command, tamper

SWAP = """
UPDATE entries SET number = -1 WHERE number = 12;
UPDATE entries SET number = 12 WHERE number = 13;
UPDATE entries SET number = 13 WHERE number = -1;
"""


@pytest.fixture
def dealer(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal_shoe(rounds=2)
        dealer.deal_shoe(rounds=2)
    return dealer


def test_a_sound_journal_passes_and_shows_its_head(dealer):
    status, out, _ = command("verify", "--data-dir", dealer.folder)
    assert status == 0
    assert f"OK: rows 1 to {dealer.table.inputs}" in out
    assert dealer.journal.last.hash.hex() in out


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        ("UPDATE entries SET input = input || 'X' WHERE number = 12", "row 12 was changed"),
        ("UPDATE entries SET events = '{}' WHERE number IN (12, 20)", "row 12 was changed"),
        ("UPDATE entries SET time = time + 1 WHERE number = 12", "row 12 was changed"),
        ("UPDATE entries SET time = time + 0.5 WHERE number = 12", "row 12 was changed"),
        ("UPDATE entries SET round = 'one' WHERE number = 12", "row 12 was changed"),
        ("UPDATE entries SET prelude = '!round' WHERE number = 12", "row 12 was changed"),
        ("UPDATE entries SET hash = 7 WHERE number = 12", "row 12 was changed"),
        ("UPDATE entries SET hash = CAST(x'ff' AS TEXT) WHERE number = 12", "row 12 was changed"),
        ("DELETE FROM entries WHERE number = 12", "row 12 is missing"),
        ("DELETE FROM entries WHERE number = 1", "row 1 is missing"),
        ("DELETE FROM entries WHERE number >= 12", "row 12 is missing"),
        ("DELETE FROM entries", "row 1 is missing"),
        (SWAP, "row 12 was changed, or is out of its place"),
        ("INSERT INTO entries VALUES (0, 0, 0, 0, 0, '', '', '', x'')", "row 0 was added"),
        ("UPDATE origin SET stream = 'other'", "row 1 was not written by this table"),
        ("UPDATE origin SET first = 'one'", "`origin`"),
        ("UPDATE state SET withheld_from = 3", "the saved state does not belong"),
        ("UPDATE state SET entry = 3", "the saved state does not belong"),
        ("UPDATE state SET entry = 'three'", "`state`"),
        ("DROP TABLE entries", "no such table"),
    ],
)
def test_the_first_bad_row_is_named(dealer, damage, finding):
    tamper(dealer.folder, damage)
    status, out, _ = command("verify", "--data-dir", dealer.folder)
    assert status == 1
    assert finding in out.splitlines()[0]


@pytest.mark.parametrize("arguments", [["history", "--shoe", 1], ["export"]])
def test_a_changed_row_is_never_shown_as_the_record(dealer, arguments):
    tamper(dealer.folder, "UPDATE entries SET input = 'forged' WHERE number = 12")
    status, out, err = command(*arguments, "--data-dir", dealer.folder)
    assert status == 2 and "row 12 was changed" in err and "forged" not in out


def test_the_chain_can_be_checked_from_the_manuals_description_alone(dealer):
    with closing(sqlite3.connect(dealer.folder / FILE_NAME)) as db:
        rows = db.execute("SELECT * FROM entries ORDER BY number").fetchall()
    head = sha256(f"table-1 {dealer.state.stream}".encode()).digest()
    for row in rows:
        texts = [text.encode() for text in row[5:8]]
        header = " ".join(map(str, [*row[:5], *map(len, texts)])) + "\n"
        head = sha256(head + header.encode() + b"".join(texts)).digest()
    assert head == dealer.journal.last.hash


def test_a_file_that_was_cut_short_is_a_finding(dealer):
    path = dealer.folder / FILE_NAME
    path.write_bytes(path.read_bytes()[:30_000])
    assert command("verify", "--data-dir", dealer.folder)[:2] == (
        1,
        "BAD: database disk image is malformed.\n",
    )


def test_a_published_head_exposes_a_journal_that_was_rewritten_whole(tmp_path):
    with Dealer(tmp_path / "true"):
        pass
    shutil.copytree(tmp_path / "true", tmp_path / "forged")
    with Dealer(tmp_path / "true", seed=1) as true, Dealer(tmp_path / "forged", seed=2) as forged:
        true.deal_shoe(rounds=2)
        forged.deal_shoe(rounds=2)
    head = true.of_type("shoe.ended")[0]["chainhead"]
    assert command("verify", "--data-dir", forged.folder).status == 0
    assert command("verify", "--data-dir", forged.folder, "--head", head).status == 1
    assert command("verify", "--data-dir", true.folder, "--head", head).status == 0
    assert command("verify", "--data-dir", true.folder, "--head", "abc").status == 2


@pytest.mark.parametrize("name", ["verify", "history", "export"])
def test_a_folder_with_no_journal_is_an_error_that_points_to_one(dealer, name):
    status, _, err = command(name, "--data-dir", dealer.folder.parent)
    assert status == 2
    assert "there is no journal" in err and "there is one in" in err
