"""The floor monitor's report: its page, and the same as CSV and JSON."""

import asyncio
import io
import sqlite3
from collections.abc import Callable, Iterator

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from table_controller.errors import InputError
from table_controller.floor.report_events import floor_report
from table_controller.floor.studio import Studio
from table_controller.report import formats
from table_controller.report.document import Report
from table_controller.report.period import Period
from table_controller.report.sections import (
    Seconds,
    Section,
    findings,
    for_people,
    heading,
    numeric_columns,
    sections,
    shown,
)
from table_controller.web.refusals import Refused
from table_controller.web.routes import json_response, page
from table_controller.words import Phrase, phrase, refusal, refusal_of

PAGE_ROWS = 2000
BEHIND_EVENTS = 100  # the history normally lags a live table by a few events


def report_routes(studio: Studio, decks: int) -> list[BaseRoute]:
    one_at_a_time = asyncio.Lock()  # leaves CPU time for the live pages

    def route(path: str, answer: Callable[[Report, Period], Response]) -> Route:
        async def respond(request: Request) -> Response:
            asked = request.query_params
            try:
                period = Period.of(asked.get("from"), asked.get("to"), asked.get("zone"))
            except InputError as error:
                raise Refused(400, refusal_of(error)) from None
            async with one_at_a_time:
                if await request.is_disconnected():
                    return Response(status_code=204)
                table = asked.get("table")
                return await run_in_threadpool(lambda: answer(make(table, period), period))

        return Route(path, respond)

    def make(table: str | None, period: Period) -> Report:
        tables = sorted({*studio.history.positions(), *(t.table for t in studio.board.tiles())})
        if table and table not in tables:
            raise Refused(404, refusal("report_unknown_table"))
        tables = [table] if table else tables
        doubts = list(_why_incomplete(studio, tables))
        try:
            report = floor_report(studio.history.path, tables, period, decks)
        except sqlite3.Error as error:
            raise Refused(500, refusal("report_unreadable", detail=str(error))) from None
        report.remarks += doubts
        return report

    return [
        page("/report", "report"),
        route("/report/view", _view),
        route("/report.csv", _csv),
        route("/report.json", lambda report, _: json_response(formats.worded(report))),
    ]


def _why_incomplete(studio: Studio, tables: list[str]) -> Iterator[Phrase]:
    if studio.board.broker_trouble:
        yield phrase("report.remark.broker_away")
    if studio.board.history_trouble:
        yield studio.board.history_trouble
    for table in tables:
        tile, (stream, heard) = studio.board.get(table), studio.history.position(table)
        if tile and (state := tile.document):
            behind = int(state.sequence) - heard * (stream == state.stream)
            if behind > BEHIND_EVENTS:
                yield phrase("report.remark.behind", table=table, events=f"{behind:,}")


def _csv(report: Report, period: Period) -> Response:
    text = io.StringIO()
    formats.write_csv(report, period, text)
    day = f"-{period.local(period.start).date()}" if period.start else ""
    headers = {"Content-Disposition": f'attachment; filename="report{day}.csv"'}
    # Without a byte order mark, Excel assumes the Windows code page.
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


def _view(report: Report, period: Period) -> Response:
    tables = report.tables
    totals = {  # by the section that has the details
        "table_rounds": sum(table.rounds for table in tables),
        "voids": report.rounds["voided"],
        "cancellations": report.rounds["cancelled"],
        "incidents": len(report.incidents),
        "table_trouble": Seconds(sum(table.held_seconds for table in tables)),
        "card_changes": sum(bool(change.made_at) for change in report.card_changes),
    }
    return json_response(
        {
            "heading": heading(period),
            "findings": findings(report),
            "totals": {name: shown(total, period) for name, total in totals.items()},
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
