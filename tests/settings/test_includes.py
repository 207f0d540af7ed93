import os
from pathlib import Path

import pytest

from table_controller import InputError
from table_controller.settings.loading import MAX_INCLUDE_DEPTH, Layers


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(files, *pairs):
    """Reads the first of the files."""
    for name, text in files.items():
        path = Path(f"{name}.toml")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return Layers.read(Path(f"{next(iter(files))}.toml"), pairs).settings()


def test_own_values_beat_later_includes_which_beat_earlier_ones():
    settings = load(
        {
            "table": 'include = ["studio.toml", "vip.toml"]\nbets.tie.max = 900',
            "studio": "game.decks = 6\nbets.tie = {pays = 9, min = 1, max = 100}",
            "vip": "bets.tie = {min = 50, max = 500}",
        },
        "game.decks=4",
    )
    tie = settings.bets.tie
    assert (tie.pays, tie.min, tie.max, settings.game.decks) == (9, 50, 900, 4)


def test_paths_count_from_the_file_that_has_them():
    settings = load(
        {
            "tables/one": 'include = "../studio/all.toml"\nkeys.own.file = "own.key"',
            "studio/all": 'include = "keys.toml"',
            "studio/keys": 'keys.floor.file = "floor.key"',
        }
    )
    assert settings.keys["own"].file == Path("tables/own.key")
    assert settings.keys["floor"].file.resolve() == Path("studio/floor.key").resolve()


def test_a_file_that_is_included_twice_undoes_nothing():
    files = {
        "table": 'include = ["turbo.toml", "vip.toml"]',
        "turbo": 'include = "studio.toml"\ngame.decks = 6',
        "vip": 'include = "studio.toml"',
        "studio": "game.decks = 4",
    }
    assert load(files).game.decks == 6


@pytest.mark.parametrize(
    ("studio", "cause"),
    [
        ("game.decks = eight", "studio.toml: not valid TOML"),
        ("game.deks = 8", "studio.toml: there is no setting game.deks"),
        ("game.decks = 0", "studio.toml: game.decks"),
        ("bets.tie.min = 500", r"table.toml: .*above max .* \(see also studio.toml\)"),
        ('include = "gone.toml"', "studio.toml: cannot include gone.toml"),
        ('include = "./table.toml"', "studio.toml: .*circle: table.toml includes studio.toml inc"),
        ('include = "studio.toml"', "studio.toml: .*circle"),
        ("include = [1]", "studio.toml: include names files"),
        ('include = ""', "studio.toml: include names files"),
        (r'include = "C:\tables\base.toml"', "studio.toml: .*single quotes"),
        (r'include = "\u0000"', "studio.toml: .*control character"),
        ('[game]\ninclude = "a.toml"', "studio.toml: include is a line at the top"),
    ],
)
def test_an_error_names_the_file_that_has_it(studio, cause):
    with pytest.raises(InputError, match=f"^{cause}"):
        load({"table": 'include = "studio.toml"\nbets.tie.max = 100', "studio": studio})


def test_only_a_file_can_include():
    with pytest.raises(InputError, match=r"^--set: include is a line at the top"):
        Layers.read(None, [f"include={os.devnull}"]).settings()


def test_depth_has_a_limit():
    def chain(depth):
        files = {str(n): f'include = "{n + 1}.toml"' for n in range(depth)}
        return files | {str(depth): "game.decks = 6"}

    assert load(chain(MAX_INCLUDE_DEPTH)).game.decks == 6
    with pytest.raises(InputError, match=r"^8\.toml: include goes at most 8 deep"):
        load(chain(MAX_INCLUDE_DEPTH + 1))
