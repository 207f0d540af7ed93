import json
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from simulators.actions import ShowCard
from simulators.camera.frames import render
from simulators.camera.video import film
from tests.support.camera import photograph
from tests.support.controller import cli


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def save(path, frame):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(frame).save(path)


def test_prints_a_line_for_each_picture_however_it_was_saved(tmp_path):
    save(tmp_path / "in/1.png", photograph("SA", defocus=1.5))
    save(tmp_path / "in/2 é.JPG", photograph("CUT"))
    save(tmp_path / "in/3.tiff", photograph("10H").astype(np.uint16) * 16)
    save(tmp_path / "in/4.png", photograph("BADGE"))
    save(tmp_path / "in/5.png", render("felt", "realistic", 7, 0).image)
    (tmp_path / "in/labels.csv").write_text("file,card\n")
    result = cli("decode", "in", "--json", cwd=tmp_path)
    assert result.returncode == 0
    assert lines(result) == [
        {"file": "in/1.png", "code": "SA", "card": "AS"},
        {"file": "in/2 é.JPG", "code": "CUT", "card": "CUT"},
        {"file": "in/3.tiff", "code": "10H", "card": "TH"},
        {"file": "in/4.png", "code": "BADGE", "card": None},
        {"file": "in/5.png", "code": None, "card": None},
    ]
    assert "labels.csv" in result.stderr


def test_reads_code_39_with_wide_gaps_between_its_characters(tmp_path):
    picture = Path(__file__).parents[1] / "drivers/faults/code39-wide-gap.png"
    settings = "--set", "devices.camera.driver=camera", "--set", "devices.camera.symbology=code39"
    result = cli("decode", str(picture), "--json", *settings, cwd=tmp_path)
    assert lines(result) == [{"file": str(picture), "code": "S7", "card": "7S"}]


def test_follows_the_settings_and_outlines_the_barcode(tmp_path):
    for folder in "ab":
        save(tmp_path / folder / "card.png", photograph("4130", "itf"))
    settings = "--set", "cards.codes=suit-digit", "--set", "devices.camera.symbology=itf"
    result = cli("decode", "a", "b", "--outline", "out", *settings, cwd=tmp_path)
    assert result.stdout == "a/card.png: KD (code 4130)\nb/card.png: KD (code 4130)\n"
    pictures = [cv2.imread(str(path)).astype(int) for path in (tmp_path / "out").iterdir()]
    assert [(each[..., 1] - each[..., 2] > 80).sum() > 300 for each in pictures] == [True, True]


def test_prints_a_line_for_each_card_in_a_video(tmp_path):
    ace = ShowCard("SA", "AS")
    film([ace, ace, ShowCard("D2", "2D", worn=True)], tmp_path / "deal.mp4")
    found = lines(cli("decode", tmp_path / "deal.mp4", "--json"))
    assert [line["card"] for line in found] == ["AS", "AS", None]
    assert 0.5 < found[0]["seconds"] < 1 < found[1]["seconds"]


def test_names_each_bad_file_and_goes_on(tmp_path):
    save(tmp_path / "good.png", photograph("C9"))
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:4000])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.mp4").write_text("not a video")
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    film([3.0], tmp_path / "cut.avi")
    whole = (tmp_path / "cut.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(whole[: len(whole) // 4])
    causes = {
        "cut.png": "damaged",
        "empty.jpg": "not a picture",
        "text.mp4": "damaged",
        "huge.png": "scale it down",
        "cut.avi": "cut short",
        "gone.png": "no such file",
    }
    result = cli("decode", *causes, "good.png", "--json", cwd=tmp_path)
    assert result.returncode == 2
    for (name, cause), line in zip(causes.items(), result.stderr.splitlines(), strict=True):
        assert name in line
        assert cause in line
    assert [line["card"] for line in lines(result)] == [None] * len(causes) + ["9C"]


def test_a_code_cannot_steer_the_terminal(tmp_path):
    save(tmp_path / "code.png", photograph("\x1b[2Jx", angle=0, module_px=2.5))
    assert "code \\x1b[2Jx, not a card" in cli("decode", tmp_path / "code.png").stdout
