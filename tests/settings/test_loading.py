from decimal import Decimal

import pytest

from table_controller import InputError
from table_controller.settings.loading import Layers

FILE = '[table]\nname = "Café"\n[bets.banker]\npays = 0.96\n[keys.video]\nfile = "video.key"\n'


def load(tmp_path, data, *pairs):
    (tmp_path / "table.toml").write_bytes(data)
    return Layers.read(tmp_path / "table.toml", pairs).settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_is_read_as_editors_save_it(tmp_path, encoding, newline):
    settings = load(tmp_path, FILE.replace("\n", newline).encode(encoding))
    assert (settings.table.name, settings.bets.banker.pays) == ("Café", Decimal("0.96"))
    assert settings.keys["video"].file == tmp_path / "video.key"


def test_a_pair_beats_the_file_and_keeps_its_text(tmp_path):
    settings = load(tmp_path, FILE.encode(), "table.name=007", "bets.player_bonus.pays={9 = 20}")
    assert settings.table.name == "007"
    assert [settings.bets.offered()["player_bonus"].pays[way] for way in "89"] == [10, 20]


@pytest.mark.parametrize(
    ("pair", "cause"),
    [
        ("rounds.beting_seconds=9", "Did you mean rounds.betting_seconds?"),
        ("bets.ty.pays=9", "Did you mean bets.tie.pays?"),
        ("devices.left.prot=COM3", "Did you mean devices.left.port?"),
        ("game.burn=first", "'first-card'"),
        ("rounds.betting_seconds=nan", "rounds.betting_seconds"),
        ("table.id=a/b", "letters, digits"),
        ("bets.tie={min = 5, max = 1}", "above max"),
        ("bets.player_bonus.pays=2", "natural, 4, 5"),
        ("bets.tie.pays=1e999", "bets.tie.pays"),
        ("a.b.c.d.e.f=1", "nested at most 5 deep"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(pair, cause):
    with pytest.raises(InputError, match=r"^--set: ") as error:
        Layers.read(None, [pair]).settings()
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[game]\ndecks = eight", "line 2"),
        (b"x = " + b"[" * 9999, "TOML"),
        (b"#" * 300_000, "256 KiB"),
    ],
    ids=["syntax", "nesting", "size"],
)
def test_a_bad_file_is_named(tmp_path, data, cause):
    with pytest.raises(InputError, match=rf"table\.toml: .*{cause}"):
        load(tmp_path, data)


def test_a_shorthand_means_the_only_device():
    layers = Layers.read(None, ["devices.left.baud=4800"])
    layers.add_shorthands(port="COM3")
    assert layers.settings().devices["left"].port == "COM3"
    with pytest.raises(InputError, match="left, right"):
        Layers.read(None, ["devices.left.port=a", "devices.right.port=b"]).add_shorthands(port="c")


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"#"', " a "])
@pytest.mark.parametrize("depth", [6, 20_000])
def test_a_key_that_is_nested_too_deep_is_refused_before_it_fills_the_memory(
    form, part, depth, tmp_path
):
    (path := tmp_path / "table.toml").write_text(form.format(".".join([part] * depth)))
    with pytest.raises(InputError, match="nested at most 5 deep"):
        Layers.read(path, [])


def test_a_row_of_dots_in_a_comment_is_no_nesting(tmp_path):
    (path := tmp_path / "table.toml").write_text(f"# {'. ' * 99}\ngame.decks = 6  # {'.' * 99}")
    assert Layers.read(path, []).settings().game.decks == 6


@pytest.mark.parametrize("other", ["role=witness", "driver=felt-camera"])
def test_a_shorthand_means_the_dealing_device_beside_witnesses(other):
    layers = Layers.read(None, [f"devices.eye.{other}", "devices.left.baud=4800"])
    layers.add_shorthands(port="COM3", driver="ssi")
    meant = {key[1:] for key, given in layers.given().items() if given.where != "--set"}
    assert meant == {("left", "port"), ("left", "driver")}


def test_a_felt_camera_named_by_driver_stands_beside_the_scanner():
    layers = Layers.read(None, ["devices.shoe.driver=ssi"])
    layers.add_shorthands(port="1", driver="felt-camera")
    devices = layers.settings().devices
    assert [(name, each.role) for name, each in devices.items()] == [
        ("shoe", "dealing"),
        ("felt", "witness"),
    ]
    assert devices["felt"].port == "1"
