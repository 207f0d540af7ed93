"""The floor monitor's report: its page, and the same as CSV and JSON."""

import asyncio
import io
import sqlite3
from collections.abc import Callable, Iterator

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from table_controller.errors import InputError
from table_controller.floor.report_events import floor_report
from table_controller.floor.studio import Studio
from table_controller.report import formats
from table_controller.report.document import Report
from table_controller.report.period import Period, ShownTwice
from table_controller.report.sections import (
    Section,
    duration,
    findings,
    for_people,
    heading,
    numeric_columns,
    sections,
    shown,
)
from table_controller.web.routes import json_response, page

PAGE_ROWS = 2000
BEHIND_EVENTS = 100  # a table in play is always a few ahead


def report_routes(studio: Studio, decks: int) -> list[BaseRoute]:
    one_at_a_time = asyncio.Lock()  # the live pages need the processor too

    def route(path: str, answer: Callable[[Report, Period], Response]) -> Route:
        async def respond(request: Request) -> Response:
            asked = request.query_params
            try:
                period = Period.of(asked.get("from"), asked.get("to"), asked.get("zone"))
            except InputError as error:
                choices = error.choices if isinstance(error, ShownTwice) else []
                return JSONResponse({"error": str(error), "choices": choices}, 400)
            async with one_at_a_time:
                if await request.is_disconnected():
                    return Response(status_code=204)
                table = asked.get("table")
                return await run_in_threadpool(lambda: answer(make(table, period), period))

        return Route(path, respond)

    def make(table: str | None, period: Period) -> Report:
        tables = sorted({*studio.history.positions(), *(t.table for t in studio.board.tiles())})
        if table and table not in tables:
            raise HTTPException(404, "This floor has not heard of that table.")
        tables = [table] if table else tables
        doubts = list(_why_incomplete(studio, tables))
        try:
            report = floor_report(studio.history.path, tables, period, decks)
        except sqlite3.Error as error:
            raise HTTPException(500, f"The floor's history cannot be read: {error}.") from None
        report.remarks += doubts
        return report

    return [
        page("/report", "report"),
        route("/report/view", _view),
        route("/report.csv", _csv),
        route("/report.json", lambda report, _: json_response(report)),
    ]


def _why_incomplete(studio: Studio, tables: list[str]) -> Iterator[str]:
    if studio.board.broker_trouble:
        yield "The broker is away, so the latest play may be missing."
    if studio.board.history_trouble:
        yield studio.board.history_trouble
    for table in tables:
        tile, (stream, heard) = studio.board.get(table), studio.history.position(table)
        if tile and (state := tile.document):
            behind = int(state.sequence) - heard * (stream == state.stream)
            if behind > BEHIND_EVENTS:
                yield f"{table}: its latest {behind:,} events have not reached the floor yet."


def _csv(report: Report, period: Period) -> Response:
    text = io.StringIO()
    formats.write_csv(report, period, text)
    day = f"-{period.local(period.start).date()}" if period.start else ""
    headers = {"Content-Disposition": f'attachment; filename="report{day}.csv"'}
    # Without the mark, Excel takes it for the Windows code page.
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


def _view(report: Report, period: Period) -> Response:
    tables = report.tables
    totals = [  # each with the section that says more
        ("Rounds", f"{sum(table.rounds for table in tables):,}", "table_rounds"),
        ("Voided", f"{report.rounds['voided']:,}", "voids"),
        ("Cancelled", f"{report.rounds['cancelled']:,}", "cancellations"),
        ("Incidents", f"{len(report.incidents):,}", "incidents"),
        ("Time held", duration(sum(table.held_seconds for table in tables)), "table_trouble"),
        (
            "Card changes",
            f"{sum(bool(change.made_at) for change in report.card_changes):,}",
            "card_changes",
        ),
    ]
    return json_response(
        {
            "heading": heading(period),
            "findings": findings(report),
            "totals": totals,
            "timeline": report.timeline,
            "sections": [_shown(each, period, len(tables) == 1) for each in sections(report)],
            "odds": report.odds,
        }
    )


def _shown(whole: Section, period: Period, one_table: bool) -> dict[str, object]:
    section = for_people(whole._replace(rows=whole.rows[:PAGE_ROWS]), one_table)
    return section._asdict() | {
        "rows": [[shown(cell, period) for cell in row] for row in section.rows],
        "numeric": numeric_columns(section),
        "count": len(whole.rows),
    }
