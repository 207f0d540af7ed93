import subprocess
import sys

import pytest

import table_controller
from table_controller import InputError, example_log, replay, roads


def test_a_list_of_cards_gives_rounds():
    first, second = replay(["9S", "2D", "KH", "5C", "6D", "3C", "!undo"]).rounds
    assert (first.player, first.banker, first.winner) == (("9S", "KH"), ("2D", "5C"), "player")
    assert (second.status, second.player, second.banker) == ("unfinished", ("6D",), ())


def test_roads_leave_a_voided_result_out():
    drawn = roads(replay(example_log("voided-result")).events)
    assert [bead["winner"] for bead in drawn["bead_plate"]] == ["tie"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [(["9S\n2D"], "splitlines"), ([b"9S"], "text mode"), ([["9S"], "table.toml"], "a dict")],
)
def test_a_log_or_settings_of_the_wrong_kind_get_the_remedy(arguments, remedy):
    with pytest.raises(InputError, match=remedy):
        replay(*arguments)


def test_a_missing_example_lists_the_others():
    with pytest.raises(InputError, match="Did you mean overdraw"):
        example_log("overdrawn")


def test_every_public_name_loads_without_drivers_simulators_opencv_or_the_web_stack():
    script = (
        "import sys; from table_controller import *; replay(example_log('overdraw'));"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "table_controller" in loaded
    assert not {"drivers", "simulators", "cv2", "numpy", "starlette", "uvicorn"} & set(loaded)
    assert not hasattr(table_controller, "nothing")
