"""Draws a shoe's five roads as one SVG picture. Banker is red and heavier than Player's blue."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from table_controller.game.roads import ROWS, Bead, BigRoadCell, Mark, RoadsDocument

Cell = TypeVar("Cell", Bead, BigRoadCell, Mark)

RED, BLUE, GREEN, INK = "#c8202f", "#1660c9", "#12813f", "#1b2430"
COLOURS = {"banker": RED, "red": RED, "player": BLUE, "blue": BLUE, "tie": GREEN}
MARGIN, TITLE_HEIGHT, LEAST_WIDTH = 16, 28, 720
LARGE, SMALL = 30, 15  # pixels to a cell. Each cell is drawn 20 units wide, around (0, 0).


def roads_svg(document: RoadsDocument) -> str:
    roads = [
        ("Bead Plate", LARGE, _drawn(document.bead_plate, _bead)),
        ("Big Road", LARGE, _drawn(document.big_road, _big_road_cell)),
        ("Big Eye Boy", SMALL, _drawn(document.big_eye_boy, _ring)),
        ("Small Road", SMALL, _drawn(document.small_road, _dot)),
        ("Cockroach Road", SMALL, _drawn(document.cockroach, _slash)),
    ]
    needed = [(column + 2) * size for _, size, cells in roads for column, _, _ in cells]
    width = -(-max([LEAST_WIDTH, *needed]) // LARGE) * LARGE
    counts = document.counts
    heading = (
        f"Shoe {document.shoe}: Player {counts.player}, Banker {counts.banker}, Tie {counts.tie}, "
        f"Player Pair {counts.player_pair}, Banker Pair {counts.banker_pair}"
    )
    parts = [f'<text x="{MARGIN}" y="{MARGIN + 12}" font-size="16" fill="{INK}">{heading}</text>']
    top = 2 * MARGIN
    for title, size, cells in roads:
        top += TITLE_HEIGHT
        parts.append(f'<g transform="translate({MARGIN} {top})">')
        parts.extend(_road(title, size, width, cells))
        parts.append("</g>")
        top += ROWS * size
    across, down = width + 2 * MARGIN, top + MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" '
            f'viewBox="0 0 {across} {down}" font-family="sans-serif" font-weight="bold">',
            f'<title>{heading}</title><rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>",
        ]
    )


def _drawn(cells: Sequence[Cell], draw: Callable[[Cell], str]) -> list[tuple[int, int, str]]:
    return [(cell.column, cell.row, draw(cell)) for cell in cells]


def _road(title: str, size: int, width: int, cells: list[tuple[int, int, str]]) -> Iterator[str]:
    lines = [f"M0 {row * size}h{width}" for row in range(ROWS + 1)]
    lines += [f"M{x} 0v{ROWS * size}" for x in range(0, width + 1, size)]
    yield f'<text y="-6" font-size="12" fill="{INK}">{title}</text>'
    yield f'<path d="{"".join(lines)}" stroke="#d5dae1"/>'
    for column, row, shape in cells:
        place = f"translate({(column + 0.5) * size} {(row + 0.5) * size}) scale({size / 20})"
        yield f'<g transform="{place}">{shape}</g>'


def _bead(bead: Bead) -> str:
    disc = f'<circle r="9" fill="{COLOURS[bead.winner]}"/>'
    return disc + _label(bead.winner[0].upper(), "white") + _pairs(bead)


def _big_road_cell(cell: BigRoadCell) -> str:
    shape = _circle(COLOURS[cell.winner]) if cell.winner else ""
    if cell.ties:
        shape += f'<path d="M-7 7L7-7" stroke="{GREEN}" stroke-width="2"/>'
    if cell.ties > 1:
        shape += _label(str(cell.ties), INK)
    return shape + _pairs(cell)


def _ring(mark: Mark) -> str:
    return _circle(COLOURS[mark.colour])


def _dot(mark: Mark) -> str:
    return f'<circle r="{8.5 if mark.colour == "red" else 6}" fill="{COLOURS[mark.colour]}"/>'


def _slash(mark: Mark) -> str:
    weight = 5 if mark.colour == "red" else 2.5
    return f'<path d="M-7 7L7-7" stroke="{COLOURS[mark.colour]}" stroke-width="{weight}"/>'


def _circle(colour: str) -> str:
    radius, weight = (6.8, 4) if colour == RED else (7.8, 2)
    return f'<circle r="{radius}" fill="none" stroke="{colour}" stroke-width="{weight}"/>'


def _label(text: str, colour: str) -> str:
    return f'<text y="4" font-size="11" text-anchor="middle" fill="{colour}">{text}</text>'


def _pairs(cell: Bead | BigRoadCell) -> str:
    """Banker's pair is at the top left, and Player's at the bottom right."""
    return "".join(
        f'<circle cx="{at}" cy="{at}" r="2.8" fill="{colour}" stroke="white"/>'
        for paired, at, colour in ((cell.banker_pair, -6, RED), (cell.player_pair, 6, BLUE))
        if paired
    )
