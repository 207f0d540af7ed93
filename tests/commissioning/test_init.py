import re

import pytest

from table_controller.cli.options import settings_from
from table_controller.errors import InputError
from table_controller.settings.catalogue import catalogue, generic_key
from table_controller.settings.loading import Layers
from table_controller.settings.model import Settings
from tests.support.setup_commands import invoke


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_plain_file_changes_no_default(tmp_path):
    assert invoke("init").exit_code == 0
    assert settings_from(tmp_path / "table.toml", []) == Settings()


def test_every_setting_is_there_and_is_valid_once_its_mark_is_removed(tmp_path):
    path = tmp_path / "all.toml"
    path.write_text(re.sub(r"^#(?! )", "", invoke("init", "-").stdout, flags=re.M))
    layers = Layers.read(path, [])
    assert {generic_key(key[:3]) for key in layers.given()} == set(catalogue())
    assert layers.settings().game == Settings().game


def test_what_is_given_is_filled_in(tmp_path):
    pairs = [
        'table.name=Salon "Privé" \\ 1\n[x]',
        "devices.left.port=COM3",
        "devices.left.prefixes.A=P1",
        "devices.right.driver=camera",
        "devices.right.region=[1,2,3,4]",
        "bets.banker_no_commission.pays.six=0.55",
        "bets.both_sides=false",
        "rounds.betting_seconds=7.5",
        f"keys.floor.file={tmp_path / 'floor.key'}",
    ]
    invoke("init", *(word for pair in pairs for word in ("--set", pair)))
    assert settings_from(tmp_path / "table.toml", []) == settings_from(None, pairs)


def test_a_path_still_points_at_its_file_from_another_folder(tmp_path):
    (tmp_path / "etc").mkdir()
    invoke("init", "--config", "etc/one.toml", "--set", "cards.codes=codes.csv")
    assert settings_from(tmp_path / "etc/one.toml", []).cards.codes == str(tmp_path / "codes.csv")


def test_a_file_is_replaced_only_by_force_and_keeps_its_settings_with_config(tmp_path):
    path = tmp_path / "table.toml"
    path.write_text("game.decks = 6")
    with pytest.raises(InputError, match="already there"):
        invoke("init")
    invoke("init", "--config", path, "--force", "--port", "COM4")
    settings = settings_from(path, [])
    assert (settings.game.decks, settings.devices["scanner"].port) == (6, "COM4")


def test_a_rewritten_file_still_follows_the_file_that_it_includes(tmp_path):
    path, studio = tmp_path / "table.toml", tmp_path / "studio.toml"
    path.write_text('include = "studio.toml"\nbets.tie.max = 900')
    studio.write_text("bets.tie = {pays = 9, max = 500}\ndevices.left.baud = 4800")
    invoke("init", "--config", path, "--force", "--port", "COM4")
    studio.write_text("bets.tie = {pays = 7, max = 500}\ndevices.left.baud = 1200")
    settings = settings_from(path, [])
    tie, left = settings.bets.tie, settings.devices["left"]
    assert (tie.pays, tie.max, left.port, left.baud) == (7, 900, "COM4", 1200)
