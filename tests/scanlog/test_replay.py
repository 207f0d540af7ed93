import csv
import itertools
from collections import Counter

import pytest

from table_controller import example_log, replay
from table_controller.api import EXAMPLES
from tests.game.test_drawing import DRAWS, WORTH


def kinds(replayed):
    return [event["data"]["kind"] for event in replayed.incidents]


def test_without_times_equal_lines_are_two_cards_and_events_have_no_time():
    replayed = replay(["9S", "9S", "KH", "QC"])
    assert replayed.rounds[0].winner == "tie"
    assert not [event for event in replayed.events if "time" in event]


def test_rounds_open_by_card_until_the_first_round_command():
    assert kinds(replay(["9S 2D KH 5C", "6D 6H TC JH"])) == []
    for command in ("!round", "CMD-ROUND"):
        assert kinds(replay([command, "9S 2D KH 5C", "6D"])) == ["overdraw"]
    for mode in ("first-card", "auto"):
        assert kinds(replay([f"!set rounds.open={mode}", "!round", "9S 2D KH 5C", "6D"])) == []


def test_a_time_alone_moves_the_clock():
    assert kinds(replay(["2026-03-01T12:00:00Z 9S", "2026-03-01T12:00:20Z"])) == ["card_timeout"]


def test_arguments_beat_a_logs_settings():
    log = [
        "!set table.id=north",
        "!set bets.tie.pays=9",
        "!set bets.player.offered=false",
        "6D 6H TC JH",
    ]
    (result,) = replay(log, {"bets.tie.pays": 10}).results
    assert (result["source"], result["data"]["payouts"]["tie"]) == ("/tables/north", "10")
    assert "player" not in result["data"]["payouts"]


def test_keep_going_closes_each_incident_at_the_next_round():
    log = [
        "!round",
        "9S 2D KH 5C 4H",
        "!round",
        "2S 7C",
        "!round",
        "6D 6H TC JH",
        "!round",
        "2S",
        "!shoe",
    ]
    assert [hand.status for hand in replay(log).rounds] == ["result"]
    replayed = replay(log, keep_going=True)
    assert [hand.status for hand in replayed.rounds] == [
        "result",
        "cancelled",
        "result",
        "cancelled",
    ]
    assert kinds(replayed) == ["overdraw", "underdraw", "underdraw"]
    assert replayed.state["shoe"] == 2


@pytest.mark.parametrize(
    ("trouble", "kind"), [("!defective", "defective_barcode"), ("7S", "impossible_card")]
)
def test_keep_going_reads_on_where_a_table_would_want_new_cards(trouble, kind):
    log = ["!round", "7S", trouble, "!round", "9S 2D KH 5C", "!shoe", "!round", "9S 2D KH 5C"]
    replayed = replay(log, {"game.decks": 1}, keep_going=True)
    assert [(hand.shoe, hand.status) for hand in replayed.rounds] == [
        (1, "cancelled"),
        (1, "result"),
        (2, "result"),
    ]
    assert kinds(replayed) == [kind]
    assert "cards.change_due" in [event["type"] for event in replayed.events]


def test_keep_going_starts_a_shoe_after_a_round_that_got_no_card():
    replayed = replay(["!round", "!shoe", "!round", "9S 2D KH 5C"], keep_going=True)
    assert [(hand.shoe, hand.status) for hand in replayed.rounds] == [
        (1, "cancelled"),
        (2, "result"),
    ]


def test_equal_cards_on_one_timed_line_are_two_cards():
    (hand,) = replay(["2026-03-01T12:00:13Z 2S 3H 2S 4D 5C"]).rounds
    assert (hand.player, hand.winner) == (("2S", "2S", "5C"), "player")


def test_a_card_of_a_timed_line_is_still_a_repeat_on_the_next():
    log = ["2026-03-01T12:00:00Z 9S 2D", "2026-03-01T12:00:00.1Z 9S KH", "5C"]
    assert replay(log).rounds[0].player == ("9S", "KH")


def test_a_round_that_an_export_voids_cannot_be_voided_again():
    exported = '@command {"name": "void", "argument": "table-1.replay.1.1", "on_record": true}'
    events = replay(["9S 2D KH 5C", "!shoe", exported, "!void table-1.replay.1.1"]).events
    assert [event["type"] for event in events[-2:]] == ["round.voided", "command.refused"]


def test_an_earlier_shoes_result_is_voided_once_and_a_cancelled_round_never():
    voids = [f"!void table-1.replay.1.{number}" for number in (1, 1, 2, 3, 10**20)]
    replayed = replay(["9S 2D KH 5C", "6D", "!cancel", "!shoe", *voids])
    assert [event["type"] for event in replayed.events[-5:]] == [
        "round.voided",
        *["command.refused"] * 4,
    ]


def test_a_terminals_colours_are_no_part_of_a_log():
    coloured = ["\x1b[2m# a comment\x1b[0m", "9S \x1b[1;31m2D KH\x1b[m 5C"]
    assert replay(coloured).events == replay(["9S 2D KH 5C"]).events


def test_resend_changes_nothing_in_a_replay():
    assert replay(["9S 2D", "!resend 1 3", "KH 5C"]).events == replay(["9S 2D KH 5C"]).events


EXAMPLE_OUTCOMES = {
    "after-last-hand": (["card_after_last_hand"], "result result"),
    "clean-shoe": ([], "result result result result result"),
    "defective-barcode": (["defective_barcode"], "result result"),
    "double-scan": ([], "result"),
    "early-card": (["early_card"], "result"),
    "impossible-card": (["impossible_card"], "result cancelled"),
    "lost-scanner": (["device_lost"], "result"),
    "missed-scan": (["card_timeout"], "result"),
    "overdraw": (["overdraw"], "result result"),
    "underdraw": (["underdraw"], "result"),
    "voided-result": ([], "voided result"),
}


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.log")))
def test_each_example_shows_its_trouble_and_how_it_ends(name):
    replayed = replay(example_log(name))
    statuses = " ".join(hand.status for hand in replayed.rounds)
    assert (kinds(replayed), statuses) == EXAMPLE_OUTCOMES[name]
    assert replayed.state["incident"] is None


def test_a_studios_rounds_come_out_as_the_studio_had_them(reference_data):
    replayed = replay(reference_data / "studio-rounds.log")
    rows = list(csv.DictReader((reference_data / "studio-rounds.csv").read_text().splitlines()))
    assert (len(rows), replayed.incidents) == (284, [])
    for row, event in zip(rows, replayed.results, strict=True):
        result = event["data"]
        assert [result[side]["cards"] for side in ("player", "banker")] == [
            row["player"].split(),
            row["banker"].split(),
        ]
        assert result["winner"][0].upper() == row["winner"]
        for bet in ("player_pair", "banker_pair", "either_pair", "perfect_pair"):
            assert (result["payouts"][bet] != "-1") == (row[bet] == "1")
        assert (result["payouts"]["banker_no_commission"] == "0.5") == (row["banker_six"] == "1")


def cards_called_for(ranks):
    """How many cards the rule wants of these, in deal order; at least one more if they run out."""
    worth = [WORTH[rank] for rank in ranks] + [0] * 6
    player, banker = (worth[0] + worth[2]) % 10, (worth[1] + worth[3]) % 10
    if max(player, banker) >= 8:
        return 4
    return 5 + DRAWS[banker, str(worth[4])] if player <= 5 else 4 + DRAWS[banker, "-"]


def test_typed_shoes_are_flagged_exactly_where_a_card_is_too_many_or_too_few(reference_data):
    rows = csv.DictReader((reference_data / "typed-shoes.csv").read_text().splitlines())
    slips = 0
    for _, shoe in itertools.groupby(rows, lambda row: row["shoe"]):
        log, expected, dealt = [], [], Counter()
        for number, row in enumerate(shoe, 1):
            hands = [row[side].replace("10", "T").split() for side in ("player", "banker")]
            ranks = [rank for pair in itertools.zip_longest(*hands) for rank in pair if rank]
            log.append("!round")
            for rank in ranks:
                dealt[rank] += 1
                log.append(rank + "SHDC"[dealt[rank] % 4])
            if extra := len(ranks) - cards_called_for(ranks):
                expected.append((number, "overdraw" if extra > 0 else "underdraw"))
        incidents = replay([*log, "!shoe"], keep_going=True).incidents
        assert [(event["data"]["round"], event["data"]["kind"]) for event in incidents] == expected
        slips += len(expected)
    assert slips
