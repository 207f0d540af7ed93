import subprocess
from contextlib import closing

import pytest

from simulators.actions import Replug, ShowCode, Unplug
from simulators.devices.registry import serve
from table_controller.game.cards import DECK
from tests.support.controller import COMMAND, PtyScanner
from tests.support.journal import command
from tests.support.setup_commands import prompting, read_until


@pytest.fixture
def check(tmp_path):
    def run(lines, *options):
        (log := tmp_path / "cards.log").write_text("\n".join(lines))
        return command("check-cards", log, *options)

    return run


def test_a_whole_set_passes_with_its_cutting_card(check):
    done = check([*DECK * 8, "CUT"])
    assert (done.status, done.out) == (0, "416 of 416 cards. The set is whole.\n")


def test_each_card_that_is_missing_extra_foreign_or_slow_is_named(check):
    cards = [card for card in DECK if card != "7H"]
    done = check(["!set game.decks=1", *cards[:-1], "NR", "NR", cards[-1], "TS", "004037"])
    assert done.status == 1
    assert done.out.splitlines() == [
        "7H (7♥): 1 missing (0 of 1)",
        "TS (10♠): 1 too many (2 of 1)",
        "'004037': foreign, not in the code table",
        "KC (K♣), scan 51: slow to read, after 2 failed",
        "52 of 52 cards. The set must not go into play.",
    ]


def test_a_card_scanned_twice_cannot_stand_in_for_a_missing_one_with_a_code_of_its_own(
    check, tmp_path
):
    codes = {f"{card}{deck}": card for card in DECK for deck in "ab"}
    (table := tmp_path / "codes.csv").write_text(
        "code,card\n" + "\n".join(map(",".join, codes.items()))
    )
    done = check(
        [code.replace("ASb", "ASa") for code in codes],
        "--set",
        f"cards.codes={table}",
        "--set",
        "game.decks=2",
    )
    assert done.out.splitlines()[:2] == [
        "AS (A♠): 1 missing (1 of 2)",
        "AS (A♠): its code ASa came 2 times",
    ]


def test_cards_are_counted_as_they_are_scanned():
    with PtyScanner() as scanner:
        arguments = [*COMMAND, "check-cards", "--port", scanner.port, "--set", "game.decks=1"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(arguments, **pipes) as process:
            assert "Scan all 52 cards" in process.stderr.readline()
            scanner.scan(*DECK[1:], DECK[-1], "CMD-CONFIRM")
            out, running = process.communicate(timeout=60)
    assert "  51 of 52  K♣" in running
    assert (process.returncode, out.splitlines()[0]) == (1, "AS (A♠): 1 missing (0 of 1)")


def test_after_a_replug_the_count_goes_on_and_the_set_is_not_asked_for_again():
    with (
        closing(serve("serial")) as scanner,
        prompting("check-cards", "--port", scanner.port) as run,
    ):
        read_until(run.stderr, "Scan all")
        scanner.perform(ShowCode("AS"))
        read_until(run.stderr, "1 of 416")
        scanner.perform(Unplug())
        read_until(run.stderr, "Scan nothing")
        scanner.perform(Replug())
        assert "Go on after the last card" in run.stderr.readline()
        scanner.perform(ShowCode("KH"))
        assert "2 of 416" in run.stderr.readline()
