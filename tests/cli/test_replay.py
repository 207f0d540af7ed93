import json
import subprocess

import pytest

from table_controller import example_log
from tests.support.broker import Mosquitto, Subscriber
from tests.support.controller import COMMAND, cli

CLEAN = example_log("clean-shoe")


def test_a_clean_log_is_shown_with_suits_and_exits_0():
    done = cli("replay", CLEAN)
    assert "Player 9♠ K♥    = 9  Banker 2♦ 5♣    = 7  PLAYER wins" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_raw_bytes_replay_under_settings_that_have_a_witness_and_a_keypad(tmp_path):
    (tmp_path / "bytes").write_bytes(b"9S\r2D\rKH\r5C\r")
    others = ("shoe.role=witness", "pedal.keys.F1=confirm", "left.port=COM3")
    sets = [f"--set=devices.{each}" for each in others]
    done = cli("replay", tmp_path / "bytes", "--driver", "serial", *sets)
    assert (done.returncode, done.stderr) == (0, "") and "PLAYER wins" in done.stdout


def test_the_same_log_gives_the_same_bytes_from_a_file_or_standard_input():
    piped = cli("replay", "-", "--format", "events", input=CLEAN.read_text())
    assert piped.stdout == cli("replay", CLEAN, "--format", "events").stdout
    assert {json.loads(line)["stream"] for line in piped.stdout.splitlines()} == {"replay"}


def test_state_is_as_it_ends_and_roads_are_as_before_they_were_cleared():
    log = CLEAN.read_text() + "!shoe\n"
    state, roads, svg = (
        cli("replay", "-", "--format", form, input=log) for form in ("state", "roads", "svg")
    )
    assert (json.loads(state.stdout)["shoe"], len(json.loads(roads.stdout)["bead_plate"])) == (2, 5)
    assert svg.stdout.startswith("<svg")


def test_trouble_exits_1_with_its_lines_in_the_summary():
    log = "!round\n9S 2D KH 5C\n4H\n!round\n2S\n!round\n3S"
    done = cli("replay", "-", "--keep-going", "--format", "events", input=log)
    assert done.returncode == 1
    assert done.stderr.splitlines()[1:] == [
        "  line 3: overdraw (shoe 1, round 1)",
        "  line 6: underdraw (shoe 1, round 2)",
        "Round 3 of shoe 1 is unfinished: Banker is owed a card.",
    ]


@pytest.mark.parametrize(
    ("log", "advice"),
    [
        ("round\n9S 2D KH 5C", "line 1: unknown code 'round'. A command starts with !"),
        ("70211\n70212\n70213", "the code table lacks them"),
        ("9S\n!defective\n!cancel\n!shoe", "only `!shoe new-cards` starts"),
        ('@shoe {"kind": "lost_frame"}', "a message from the shoe, could not be read"),
        ("!set rounds.confirm=always\n9S 2D KH 5C", "its result waits for `confirm`"),
    ],
)
def test_the_summary_says_what_a_log_lacks(log, advice):
    assert advice in cli("replay", "-", input=log).stdout


@pytest.mark.parametrize(
    ("arguments", "log", "cause"),
    [
        (["missing.log"], "", "missing.log: cannot read"),
        (["-"], "9S\n!\x1b[2J", r"standard input:2: !\x1b[2J"),
        (["-", "--driver", "angel-eye"], "9S", "finds no card"),
        (["-", "--broker", "mqtt://127.0.0.1:1", "--set", "mqtt.prefix=studio/v1"], "", "are paid"),
    ],
)
def test_what_cannot_run_exits_2_with_the_cause(arguments, log, cause):
    done = cli("replay", *arguments, input=log)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    (tmp_path / "long.log").write_text("9S 2D KH 5C\n!shoe\n" * 2000)
    command = [*COMMAND, "replay", tmp_path / "long.log", "--format", "events"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_replay_is_published_where_no_results_are_paid_whatever_its_log_says(tmp_path):
    with Mosquitto(tmp_path) as broker, Subscriber(broker.url, "replay/v1/#") as subscriber:
        log = "!set mqtt.prefix=studio/v1\n9S 2D KH 5C"
        assert cli("replay", "-", "--broker", broker.url, input=log).returncode == 0
        subscriber.wait_event("round.result", winner="player")
        assert subscriber.events("round.result")[0]["stream"] == "replay"


def test_strange_codes_are_shown_with_the_table_that_fits_them():
    lines = cli("replay", "-", input="004\n037").stdout.splitlines()
    assert lines[-2:] == [
        "  line 2: unknown code '037'",
        "These codes fit another code table: --set cards.codes=numbered",
    ]
