"""The five roads of a shoe, and what each would gain if Player or Banker won next."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from table_controller.game.drawing import Side, Winner

ROWS = 6

Colour = Literal["red", "blue"]


class ShoeResult(NamedTuple):
    winner: Winner
    total: int  # the winner's
    player_pair: bool
    banker_pair: bool


class Bead(Struct):
    column: int
    row: int
    winner: Winner
    total: int | None  # null in `ask`
    player_pair: bool
    banker_pair: bool


class BigRoadCell(Struct):
    column: int
    row: int
    winner: Side | None  # null while the shoe has had only ties
    ties: int
    player_pair: bool
    banker_pair: bool


class Mark(Struct):
    column: int
    row: int
    colour: Colour


class Ask(Struct):
    """The cell that each road would gain."""

    bead_plate: Bead
    big_road: BigRoadCell
    big_eye_boy: Mark | None
    small_road: Mark | None
    cockroach: Mark | None


class Asks(Struct):
    player: Ask
    banker: Ask


class Counts(Struct):
    player: int
    banker: int
    tie: int
    player_pair: int
    banker_pair: int


class RoadsDocument(Struct):
    shoe: int
    counts: Counts
    bead_plate: list[Bead]
    big_road: list[BigRoadCell]
    big_eye_boy: list[Mark]
    small_road: list[Mark]
    cockroach: list[Mark]
    ask: Asks


def roads_document(shoe: int, results: Iterable[ShoeResult]) -> RoadsDocument:
    beads = [Bead(index // ROWS, index % ROWS, *result) for index, result in enumerate(results)]
    roads = _Roads()
    for bead in beads:
        roads.add(bead)
    winners = [bead.winner for bead in beads]
    counts = Counts(
        winners.count("player"),
        winners.count("banker"),
        winners.count("tie"),
        sum(bead.player_pair for bead in beads),
        sum(bead.banker_pair for bead in beads),
    )
    big_eye_boy, small_road, cockroach = (road.marks for road in roads.derived)
    asks = Asks(roads.ask("player", len(beads)), roads.ask("banker", len(beads)))
    return RoadsDocument(shoe, counts, beads, roads.cells, big_eye_boy, small_road, cockroach, asks)


class _Grid:
    """Lays out streaks: down a column, then to the right at the bottom or a taken cell."""

    def __init__(self) -> None:
        self._taken: set[tuple[int, int]] = set()
        self._kind: str | None = None
        self._head = -1  # the column in which the latest run began
        self._last = (-1, 0)

    def next_place(self, kind: str) -> tuple[int, int]:
        column, row = self._last
        if kind != self._kind:
            column = self._head + 1
            while (column, 0) in self._taken:  # a dragon tail along the top row
                column += 1
            return column, 0
        if column == self._head and row + 1 < ROWS and (column, row + 1) not in self._taken:
            return column, row + 1
        return column + 1, row

    def take(self, kind: str) -> tuple[int, int]:
        place = self._last = self.next_place(kind)
        if kind != self._kind:
            self._kind, self._head = kind, place[0]
        self._taken.add(place)
        return place


class _DerivedRoad:
    """Compares each Big Road entry with the run `back` runs earlier."""

    def __init__(self, back: int) -> None:
        self.marks: list[Mark] = []
        self._back = back
        self._grid = _Grid()

    def add(self, runs: Sequence[int]) -> None:
        if colour := self._colour(runs):
            self.marks.append(Mark(*self._grid.take(colour), colour))

    def ask(self, runs: Sequence[int]) -> Mark | None:
        colour = self._colour(runs)
        return Mark(*self._grid.next_place(colour), colour) if colour else None

    def _colour(self, runs: Sequence[int]) -> Colour | None:
        """Returns the newest Big Road entry's colour. `runs` holds the streak lengths."""
        depth = runs[-1]
        earlier = len(runs) - self._back - (2 if depth == 1 else 1)
        if earlier < 0:
            return None
        if depth == 1:
            return "red" if runs[-2] == runs[earlier] else "blue"
        return "blue" if runs[earlier] == depth - 1 else "red"


class _Roads:
    """The Big Road, and the three that are derived from it."""

    def __init__(self) -> None:
        self.cells: list[BigRoadCell] = []
        self.derived = [_DerivedRoad(back) for back in (1, 2, 3)]
        self._runs: list[int] = []
        self._grid = _Grid()

    def add(self, bead: Bead) -> None:
        if not self.cells:
            self.cells.append(BigRoadCell(0, 0, None, 0, False, False))
        if bead.winner == "tie":
            self.cells[-1].ties += 1
        else:
            self._add_win(bead.winner)
        # A tie has no cell of its own, so its pairs show on the cell that carries it.
        self.cells[-1].player_pair |= bead.player_pair
        self.cells[-1].banker_pair |= bead.banker_pair

    def ask(self, side: Side, rounds: int) -> Ask:
        if self.cells and self.cells[-1].winner is None:
            cell = replace(self.cells[-1], winner=side)
        else:
            cell = BigRoadCell(*self._grid.next_place(side), side, 0, False, False)
        bead = Bead(*divmod(rounds, ROWS), side, None, False, False)
        runs = self._runs_after(side)
        return Ask(bead, cell, *(road.ask(runs) for road in self.derived))

    def _add_win(self, side: Side) -> None:
        self._runs = self._runs_after(side)
        place = self._grid.take(side)
        if self.cells[-1].winner is None:
            self.cells[-1].winner = side
        else:
            self.cells.append(BigRoadCell(*place, side, 0, False, False))
        for road in self.derived:
            road.add(self._runs)

    def _runs_after(self, side: Side) -> list[int]:
        if self._runs and self.cells[-1].winner == side:
            return [*self._runs[:-1], self._runs[-1] + 1]
        return [*self._runs, 1]
