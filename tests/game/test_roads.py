import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from table_controller.game.roads import ROWS, ShoeResult, roads_document

WINNERS = {"P": "player", "B": "banker", "T": "tie"}
DERIVED = ("big_eye_boy", "small_road", "cockroach")
shoes = st.lists(st.tuples(st.sampled_from("PBT"), st.integers(1, 11)), max_size=14).map(
    lambda runs: "".join(letter * length for letter, length in runs)
)


def roads(letters):
    return roads_document(1, [ShoeResult(WINNERS[letter], 7, False, False) for letter in letters])


def places(cells):
    return [(cell.column, cell.row) for cell in cells]


def as_studio(mark):
    return mark and [mark.column, mark.row, mark.colour[0].upper()]


def test_every_road_and_ask_mark_matches_a_studios_own(reference_data):
    lines = (reference_data / "studio-roads.jsonl").read_text().splitlines()
    assert len(lines) == 13
    for studio in map(json.loads, lines):
        ours = roads(studio["results"])
        big_road = [[c.column, c.row, c.winner[0].upper(), c.ties] for c in ours.big_road]
        assert sorted(big_road) == sorted(studio["big_road"])
        for road in DERIVED:
            assert sorted(map(as_studio, getattr(ours, road))) == sorted(studio[road])
        for road, sides in studio.get("ask", {}).items():
            for side, mark in sides.items():
                assert as_studio(getattr(getattr(ours.ask, side), road)) == mark


def test_the_document_has_the_published_shape():
    document = msgspec.to_builtins(roads_document(3, [ShoeResult("banker", 4, False, True)]))
    cell = {"column": 0, "row": 0, "winner": "banker", "player_pair": False, "banker_pair": True}
    ask = document.pop("ask")
    assert document == {
        "shoe": 3,
        "counts": {"player": 0, "banker": 1, "tie": 0, "player_pair": 0, "banker_pair": 1},
        "bead_plate": [cell | {"total": 4}],
        "big_road": [cell | {"ties": 0}],
        **{road: [] for road in DERIVED},
    }
    assert ask["player"]["big_road"]["column"] == ask["banker"]["big_road"]["row"] == 1
    assert [ask["player"][road] for road in DERIVED] == [None] * 3


def test_leading_ties_wait_in_a_cell_that_the_first_win_shares():
    assert [(cell.winner, cell.ties) for cell in roads("TT").big_road] == [(None, 2)]
    cells = roads("TTBTB").big_road
    assert [(cell.winner, cell.ties) for cell in cells] == [("banker", 3), ("banker", 0)]
    assert places(cells) == [(0, 0), (0, 1)]


def test_a_pair_in_a_tie_marks_the_cell_that_carries_the_tie():
    results = [ShoeResult("player", 8, False, False), ShoeResult("tie", 4, True, False)]
    (cell,) = roads_document(1, results).big_road
    assert (cell.ties, cell.player_pair, cell.banker_pair) == (1, True, False)


def test_a_dragon_turns_above_the_one_it_meets_and_stays_in_its_row():
    cells = places(roads("B" * 7 + "P" * 8).big_road)
    assert cells[5:7] == [(0, 5), (1, 5)]
    assert cells[11:] == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_a_run_starts_beyond_a_dragon_in_the_top_row():
    letters = "B" * 12 + "P" * 11 + "B" * 10 + "P" * 9 + "B" * 8 + "P" * 3 + "B"
    assert places(roads(letters).big_road)[-4:] == [(5, 0), (6, 0), (7, 0), (8, 0)]


def test_derived_roads_count_runs_and_not_drawn_columns():
    marks = roads("B" * 8 + "P" * 8 + "B").big_eye_boy
    assert [mark.colour for mark in marks] == ["red"] * 8


@given(shoes)
def test_no_two_cells_share_a_place(letters):
    document = roads(letters)
    for road in ("bead_plate", "big_road", *DERIVED):
        taken = places(getattr(document, road))
        assert len(set(taken)) == len(taken)
        assert all(0 <= row < ROWS for _, row in taken)


@given(shoes, st.sampled_from("PB"))
def test_ask_foretells_what_the_next_win_adds(letters, letter):
    before, after = roads(letters), roads(letters + letter)
    ask = getattr(before.ask, WINNERS[letter])
    assert ask.big_road == after.big_road[-1]
    assert places([ask.bead_plate]) == places(after.bead_plate[-1:])
    for road in DERIVED:
        gained = getattr(after, road)[len(getattr(before, road)) :]
        assert getattr(ask, road) == (gained[0] if gained else None)
