import errno
import os
import stat

import pytest

from table_controller.storage.files import make_folder, write_file
from tests.support.syncs import durably_written


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("options", [{}, {"private": True}, {"replace": False}])
def test_a_file_is_synced_before_it_is_named_and_its_folder_after(tmp_path, options):
    with durably_written(path := tmp_path / ("x" * 255)):
        write_file(path, b"one\n", **options)
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (b"one\n", [path])


def test_a_new_file_has_the_usual_mode_and_an_old_one_keeps_its_own_unless_private(tmp_path):
    (usual := tmp_path / "usual").touch()
    write_file(path := tmp_path / "file", b"")
    assert mode_of(path) == mode_of(usual)
    path.chmod(0o660)
    write_file(path, b"")
    assert mode_of(path) == 0o660
    for each in (path, tmp_path / "new"):
        write_file(each, b"", private=True)
        assert mode_of(each) == 0o600


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_failed_write_names_the_file_and_leaves_it_as_it_was(tmp_path, monkeypatch, call):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_file(path := tmp_path / "file", b"old")
    monkeypatch.setattr(os, call, fail)
    with pytest.raises(OSError, match="No space") as raised:
        write_file(path, b"new")
    assert raised.value.filename == str(path)
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (b"old", [path])


def test_the_first_writer_wins_when_nothing_may_be_replaced(tmp_path):
    write_file(path := tmp_path / "file", b"first", replace=False)
    with pytest.raises(FileExistsError):
        write_file(path, b"second", replace=False)
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (b"first", [path])


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    (link := tmp_path / "link").symlink_to(real := tmp_path / "real")
    write_file(link, b"one")
    assert (link.is_symlink(), real.read_bytes()) == (True, b"one")
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"two")
        assert (pipe.is_fifo(), reader.read()) == (True, b"two")


def test_each_new_folder_is_synced_in_its_parent(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    for _ in range(2):
        make_folder(folder := tmp_path / "a" / "b", private=True)
    assert synced == [folder.parent.stat().st_ino, tmp_path.stat().st_ino]
    assert mode_of(folder) == 0o700
