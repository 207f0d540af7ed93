import numpy as np
import pytest

from simulators.actions import LineNoise, ShowCard
from simulators.camera.frames import PRINTED, render
from simulators.camera.video import film


def test_a_frame_depends_only_on_its_seed_and_index():
    first, again, other = (render("card", "mixed", seed, 3).image for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_hard_foreign_code_is_no_card_and_is_one_character_from_one():
    for index in range(10):
        code = render("foreign", "hard", 1, index).printed
        assert code not in PRINTED
        assert any(
            code[:at] == card[:at] and code[at + 1 :] == card[at + 1 :]
            for card in PRINTED
            for at in range(len(card) + 1)
        )


def test_a_film_holds_cards_and_pauses_and_skips_what_a_camera_cannot_see(tmp_path):
    assert film([ShowCard("SA", "AS"), LineNoise(b"x"), 0.5], tmp_path / "deal.avi") == 45


@pytest.mark.parametrize("name", ["deal.txt", "missing/deal.avi"])
def test_a_film_that_cannot_be_written_names_its_file(tmp_path, name):
    with pytest.raises(OSError, match=name.replace("/", r"[/\\]+")):
        film([], tmp_path / name)
