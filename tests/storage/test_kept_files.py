"""Each file that users keep is written durably."""

import hashlib

from table_controller.client.position_file import save_positions
from table_controller.journal.picture_store import Pictures, path_of
from table_controller.mqtt import keys
from table_controller.web.managers import Managers
from tests.released.test_stored import unpack
from tests.support.journal import command
from tests.support.screens import PASSWORD
from tests.support.syncs import durably_written


def test_a_removed_manager_stays_removed(tmp_path):
    managers = Managers(tmp_path / "new" / "managers")
    managers.add("ana", PASSWORD)
    with durably_written(managers.path):
        managers.remove("ana")
    assert managers.names() == []


def test_a_picture_is_durable(tmp_path):
    with durably_written(path_of(tmp_path, hashlib.sha256(b"felt").hexdigest())):
        Pictures(tmp_path, days=1, megabytes=1).keep(b"felt")


def test_positions_are_durable(tmp_path):
    with durably_written(tmp_path / "positions.json"):
        save_positions(tmp_path / "positions.json", {"table-1": ("one", 3)})


def test_the_local_key_is_durable(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "local_key_file", lambda: tmp_path / "new" / "command.key")
    with durably_written(keys.local_key_file()):
        keys.make_local_key()


def test_a_settings_file_is_durable(tmp_path):
    with durably_written(tmp_path / "table.toml"):
        assert command("init", tmp_path / "table.toml").status == 0


def test_a_picture_that_is_written_out_for_a_dispute_is_durable(tmp_path):
    table, out = unpack("6b38bad", tmp_path / "kept") / "table", tmp_path / "out"
    arguments = ("history", "--data-dir", table, "--round", 2, "--pictures", out)
    command(*arguments)
    with durably_written(picture := next(out.iterdir())):
        assert f"Wrote {picture}" in command(*arguments).err
