import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import pairwise

import pytest

from table_controller.errors import InputError
from table_controller.journal import copies, database
from table_controller.journal.database import FILE_NAME
from table_controller.journal.reader import reading
from table_controller.journal.writer import Journal
from tests.support.journal import PLAYER_NATURAL, Dealer, command, meaning, replayed, tamper

DAY_MS = 86_400_000


@pytest.fixture
def dealer(tmp_path):
    """A shoe every ten days, from 45 days ago to 5 days ago, all delivered."""
    with Dealer(tmp_path / "live", now=int(time.time() * 1000) - 55 * DAY_MS) as dealer:
        for _ in range(5):
            dealer.wait(10 * DAY_MS)
            dealer.deal_shoe(rounds=2)
        dealer.deliver_all()
        yield dealer


def on(folder, *arguments):
    return command(*arguments, "--data-dir", folder)


def shoes_in(folder):
    with reading(folder) as reader:
        return sorted({entry.shoe for entry in reader.batch(0, 10_000)} - {0})


def test_a_backup_of_a_live_journal_is_one_file_that_reads_like_it(dealer, tmp_path):
    copy = tmp_path / "backups" / "monday"
    assert on(dealer.folder, "backup", copy).status == 0
    for name in ("verify", "history", "export"):
        assert on(copy, name) == on(dealer.folder, name)
    assert [path.name for path in copy.iterdir()] == [FILE_NAME]


def test_no_table_deals_on_from_a_backup(dealer, tmp_path):
    on(dealer.folder, "backup", tmp_path / "copy")
    with pytest.raises(InputError, match="round ids that have been used"):
        Journal(tmp_path / "copy", "table-1")


@pytest.mark.parametrize("arguments", [["backup"], ["archive", "--keep-days", 0]])
def test_nothing_is_overwritten_and_no_damage_is_copied(dealer, tmp_path, arguments):
    assert "already holds a journal" in on(dealer.folder, *arguments, dealer.folder).err
    tamper(dealer.folder, "UPDATE entries SET input = 'AS' WHERE number = 12")
    status, _, err = on(dealer.folder, *arguments, tmp_path / "copy")
    assert status == 2 and "row 12" in err
    assert not any((tmp_path / "copy").iterdir())
    assert shoes_in(dealer.folder) == [1, 2, 3, 4, 5]


def test_archives_and_the_journal_each_verify_and_together_replay_everything(dealer, tmp_path):
    parts = [tmp_path / "first", tmp_path / "second", dealer.folder]
    assert on(dealer.folder, "archive", parts[0], "--keep-days", 26).status == 0
    assert on(dealer.folder, "archive", parts[1], "--keep-days", 0).status == 0
    dealer.restart()
    dealer.deal_shoe(rounds=2)
    assert [shoes_in(part) for part in parts] == [[1, 2], [3, 4], [5, 6]]

    reports = [on(part, "verify") for part in parts]
    assert [report.status for report in reports] == [0, 0, 0]
    for earlier, later in pairwise(reports):
        assert f"follows an archive whose head is {earlier.out.split()[-1]}" in later.out
    logs = [on(part, "export").out for part in parts]
    assert [event for log in logs for event in replayed(log, tmp_path)] == meaning(dealer.events)
    assert "archived" in on(dealer.folder, "history", "--shoe", 1).err
    assert json.loads(on(parts[0], "history", "--shoe", 1, "--format", "json").out)


def test_a_row_removed_after_archiving_is_still_noticed(dealer, tmp_path):
    on(dealer.folder, "archive", tmp_path / "old", "--keep-days", 26)
    tamper(dealer.folder, "DELETE FROM entries WHERE number = (SELECT first FROM origin)")
    assert "is missing" in on(dealer.folder, "verify").out


def test_shoes_that_the_broker_has_not_had_stay(dealer, tmp_path):
    dealer.journal.outbox.mark_delivered(int(dealer.of_type("shoe.ended")[1]["sequence"]) - 1)
    dealer.journal.save_delivered()
    assert "broker" in on(dealer.folder, "archive", tmp_path / "old", "--keep-days", 0).err
    assert shoes_in(dealer.folder) == [2, 3, 4, 5]


def test_with_nothing_old_enough_nothing_happens(dealer, tmp_path):
    assert "Nothing to archive" in on(dealer.folder, "archive", tmp_path / "old").out
    assert not (tmp_path / "old").exists()


def test_an_archive_that_is_interrupted_leaves_a_whole_journal(dealer, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(copies, "TRIM_ROWS", 10)
    monkeypatch.setattr(copies.time, "sleep", interrupt)
    on(dealer.folder, "archive", tmp_path / "old", "--keep-days", 0)
    assert (shoes_in(tmp_path / "old"), shoes_in(dealer.folder)) == ([1, 2, 3, 4], [2, 3, 4, 5])
    assert on(dealer.folder, "verify").status == 0


def test_the_table_deals_on_while_it_is_copied(dealer, tmp_path, monkeypatch):
    def copy_both_ways():
        with reading(dealer.folder) as reader:
            copies.back_up(reader, tmp_path / "copy")
            last, _ = copies.archive_end(reader, dealer.now)
            copies.move_to_archive(reader, last, tmp_path / "old")

    monkeypatch.setattr(copies, "TRIM_ROWS", 10)
    with ThreadPoolExecutor() as pool:
        copying = pool.submit(copy_both_ways)
        while wait([copying], 0.005).not_done:  # with no rest, it could keep the lock for ever
            dealer.command("shoe")
            dealer.deal(*PLAYER_NATURAL)
        copying.result()
    folders = (dealer.folder, tmp_path / "copy", tmp_path / "old")
    assert [on(folder, "verify").status for folder in folders] == [0, 0, 0]


def void_in(dealer, shoe):
    data = next(e["data"] for e in dealer.of_type("round.result") if e["data"]["shoe"] == shoe)
    dealer.command(f"void {data['round_id']}", on_record=True)
    return data["round_id"]


def test_a_round_is_never_parted_from_its_void(dealer, tmp_path):
    voided = [void_in(dealer, 2)]
    dealer.deal_shoe(rounds=2)
    voided.append(void_in(dealer, 4))
    dealer.deliver_all()
    status, _, err = on(dealer.folder, "archive", tmp_path / "old", "--keep-days", 0)
    assert status == 0 and "Shoe 2 and later ones stay" in err
    assert (shoes_in(tmp_path / "old"), shoes_in(dealer.folder)) == ([1], [2, 3, 4, 5, 6])

    dealer.deal_shoe(rounds=2)
    dealer.deliver_all()
    with reading(dealer.folder) as reader:
        last, reasons = copies.archive_end(reader, dealer.now)
        copies.move_to_archive(reader, last, tmp_path / "later")
    assert not reasons
    for round_id in voided:
        assert "VOIDED" in on(tmp_path / "later", "history", "--round", round_id).out


def test_a_round_that_is_voided_while_it_is_archived_stays(dealer, tmp_path):
    with reading(dealer.folder) as reader:
        last, _ = copies.archive_end(reader, dealer.now)
        round_id = void_in(dealer, 2)
        with pytest.raises(InputError, match="shoe 2 was voided while"):
            copies.move_to_archive(reader, last, tmp_path / "old")
    assert "VOIDED" in on(dealer.folder, "history", "--round", round_id).out


@pytest.mark.parametrize("table_runs", [True, False])
def test_only_the_table_checkpoints(dealer, tmp_path, table_runs):
    """Only a checkpoint makes the journal's main file grow."""
    wal, pages = dealer.folder / f"{FILE_NAME}-wal", 1000  # where SQLite would checkpoint
    while wal.stat().st_size < 1.1 * pages * 4096:
        dealer.deal_shoe(rounds=10)
    dealer.deliver_all()
    folder = (
        dealer.folder
        if table_runs
        else shutil.copytree(
            dealer.folder, tmp_path / "crashed", ignore=shutil.ignore_patterns("*.lock", "*-shm")
        )
    )
    size = (folder / FILE_NAME).stat().st_size
    assert "Moved" in on(folder, "archive", tmp_path / "old", "--keep-days", 26).out
    assert on(folder, "backup", tmp_path / "copy").status == 0
    assert on(folder, "verify").status == 0
    assert (folder / FILE_NAME).stat().st_size == size


def test_the_table_never_checkpoints_while_another_connection_writes(dealer):
    while not dealer.journal.checkpoint_due:
        dealer.deal_shoe(rounds=10)
    path = dealer.folder / FILE_NAME
    size = path.stat().st_size
    with closing(database.connect(path, "rw")) as archiver:
        archiver.execute("BEGIN IMMEDIATE")
        dealer.journal.checkpoint()
    assert dealer.journal.checkpoint_due and path.stat().st_size == size
    dealer.journal.checkpoint()
    assert not dealer.journal.checkpoint_due and path.stat().st_size > size


@pytest.mark.parametrize("name", ["a #1 %41 100% ♠", "b?mode=ro&x", "c\udcff"])
@pytest.mark.parametrize("arguments", [["backup"], ["archive", "--keep-days", 0]])
def test_a_copy_goes_to_a_folder_of_any_name(dealer, tmp_path, name, arguments):
    try:
        (tmp_path / name).mkdir()
    except OSError:
        pytest.skip("this system has no such names")
    assert on(dealer.folder, *arguments, tmp_path / name).status == 0
    assert [path.name for path in (tmp_path / name).iterdir()] == [FILE_NAME]
    assert on(tmp_path / name, "verify").status == 0
