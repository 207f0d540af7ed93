"""Writes a report out: for a terminal, for a spreadsheet, or as JSON."""

import csv
import json
import textwrap
from collections.abc import Iterator
from typing import TextIO

import msgspec
from rich.cells import cell_len

from table_controller.report.document import Report
from table_controller.report.period import Period
from table_controller.report.sections import (
    Cell,
    Moment,
    Seconds,
    Section,
    findings,
    for_people,
    heading,
    numeric_columns,
    odds_section,
    sections,
    shown,
)
from table_controller.text import printable, spreadsheet_cell

WIDTH = 100
BAR_WIDTH = 40


def write_json(report: Report, _: Period, out: TextIO) -> None:
    json.dump(msgspec.to_builtins(report), out, indent=2)
    print(file=out)


def write_csv(report: Report, period: Period, out: TextIO) -> None:
    """One block for each section. Every row begins with the section's name, for filtering."""
    about = [heading(period), *findings(report)]
    about += [f"{odds.table}: {odds.verdict}" for odds in report.odds if not odds.beyond_chance]
    blocks = [Section("report", "", ["About"], [[line] for line in about]), *sections(report)]
    writer = csv.writer(out, lineterminator="\n")
    for name, _, columns, rows, _ in [*blocks, _timeline(report), odds_section(report)]:
        units = [
            " (seconds)" * any(isinstance(row[index], Seconds) for row in rows)
            for index in range(len(columns))
        ]
        writer.writerow(["Section", *map(str.__add__, columns, units)])
        writer.writerows([name, *(_stored(cell, period) for cell in row)] for row in rows)
        writer.writerow([])


def _stored(cell: Cell, period: Period) -> Cell:
    if isinstance(cell, Moment):
        return str(period.local(cell))
    return spreadsheet_cell(cell) if isinstance(cell, str) else cell


def write_table(report: Report, period: Period, out: TextIO) -> None:
    for line in _lines(report, period):
        print(line.rstrip(), file=out)


def _lines(report: Report, period: Period) -> Iterator[str]:
    yield heading(period)
    for finding in findings(report):
        yield from _paragraph(f"! {finding}")
    for section in sections(report):
        yield from ("", section.title.upper())
        yield from _grid(section, period)
    if report.timeline:
        yield from ("", "ROUNDS OVER TIME")
        most = max(1, *(slot.rounds for slot in report.timeline))
        bars = ["", *("#" * round(BAR_WIDTH * slot.rounds / most) for slot in report.timeline)]
        for line, bar in zip(_grid(_timeline(report), period), bars, strict=True):
            yield f"{line}  {bar}"
    if report.odds:
        compared = odds_section(report)
        yield from ("", compared.title.upper())
        for odds in report.odds:
            decks = " and ".join(map(str, odds.decks))
            yield from _paragraph(f"{odds.verdict} Decks in the shoe: {decks}.")
        # The 52 single cards would bury the rest, so only those that stand out are shown.
        calm = {card.name for odds in report.odds for card in odds.cards if not card.beyond_chance}
        rows = [row[1:] for row in compared.rows if row[1] not in calm]
        yield from _grid(compared._replace(columns=compared.columns[1:], rows=rows), period)


def _timeline(report: Report) -> Section:
    columns = ("From", "Rounds", "Incidents")
    return Section(
        "timeline", "", columns, [(s.label, s.rounds, s.incidents) for s in report.timeline]
    )


def _paragraph(text: str) -> list[str]:
    return textwrap.wrap(printable(text), WIDTH, subsequent_indent="  " * text.startswith("!"))


def _grid(section: Section, period: Period) -> Iterator[str]:
    if not section.rows:
        yield section.if_empty or ""
        return
    section = for_people(section, one_table=True)
    rows = [section.columns, *([printable(shown(c, period)) for c in row] for row in section.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    numeric = numeric_columns(section)
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, numeric, strict=True)
        yield "  ".join(gap + cell if right else cell + gap for cell, gap, right in cells)
