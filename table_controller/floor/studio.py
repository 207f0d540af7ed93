"""Takes each message from the broker to the board, the history and the metrics."""

import logging
import sqlite3
import time
from typing import Any

from table_controller.contract import events
from table_controller.floor.board import MAX_TABLES, Board
from table_controller.floor.history import History
from table_controller.floor.metrics import Metrics
from table_controller.floor.reading import (
    HeardEvent,
    read_event,
    read_picture,
    read_roads,
    read_state,
    read_status,
)
from table_controller.floor.roster import Roster
from table_controller.text import printable
from table_controller.web.live import ending_news
from table_controller.words import Phrase, phrase

PRUNE_SECONDS = 1.0
REVIEW_SECONDS = 0.5
MAX_PROBLEM_LENGTH = 300
FRESH_EVENTS = 10  # an event further behind its table's state is backlog, and no news
_ENDINGS = (events.RoundVoided, events.RoundCancelled)
_BEARING_ON_A_SUBJECT = (events.IncidentOpened, events.RoundResult, *_ENDINGS)

log = logging.getLogger(__name__)


class Studio:
    def __init__(self, history: History) -> None:
        self.history = history
        self.board = Board()
        self.metrics = Metrics(self.board)
        self._roster = Roster(self.board, history)
        for tile in self.board.tiles():
            self.metrics.start(tile.table, tile.document)
        self._prune_at = self._review_at = 0.0
        self._warn_at: dict[str, float] = {}

    def take(self, table: str, topic: str, body: dict[str, Any]) -> None:
        """Takes a message from the consumer. A bad one affects only its own table."""
        if topic == "broker":
            self.board.set_broker(body["connected"], body["reason"])
            log.log(logging.INFO if body["connected"] else logging.WARNING, "%s", body["reason"])
        elif not self.board.has_room_for(table):
            self._warn("", f"{table} is left out: a floor shows at most {MAX_TABLES} tables")
        else:
            try:
                self._take(table, topic, body)
            except (ValueError, OverflowError, RecursionError) as error:
                problem = phrase(
                    "problem.malformed", topic=topic, detail=str(error)[:MAX_PROBLEM_LENGTH]
                )
                self._report(table, problem, unreadable=topic == "state")
            except sqlite3.Error as error:
                self._cannot_write(error)

    def review(self, *, at_once: bool = False) -> None:
        """Call it at least every `REVIEW_SECONDS`, with messages or without."""
        if at_once or time.monotonic() >= self._review_at:
            self._review_at = time.monotonic() + REVIEW_SECONDS
            self.board.review(time.monotonic())
            self._keep_tables()

    def retire(self, table: str, by: str) -> bool:
        if is_retired := self.board.retire(table):
            log.info("%s was retired by %s", table, by)
            self._keep_tables()
        return is_retired

    def _keep_tables(self) -> None:
        try:
            self._roster.keep()
        except sqlite3.Error as error:
            self._cannot_write(error)

    def _cannot_write(self, error: sqlite3.Error) -> None:
        gap = phrase("floor.history_gap", detail=str(error), path=str(self.history.path))
        self.board.history_trouble = gap
        self._warn("", str(gap))

    def _take(self, table: str, topic: str, body: dict[str, Any]) -> None:
        if topic == "state":
            state, json = read_state(body)
            self.board.set_state(table, state, json)
            self.metrics.start(table, state)
            self._look_up_subject(table)
        elif topic == "picture":
            self.board.set_picture(table, *read_picture(body))
        elif topic == "roads":
            self.board.set_roads(table, read_roads(body))
        elif topic == "status":
            self.board.set_status(table, read_status(body))
        elif topic == "problem":
            self._report(
                table,
                Phrase(f"problem.{body['code']}", body["args"]),
                unreadable=body.get("left_out") == "state",
            )
        elif topic == "events":
            event = read_event(body, int(time.time() * 1000))
            self.metrics.count(table, event)
            self._announce(table, event)
            self.history.add(table, event)
            if isinstance(event.data, _BEARING_ON_A_SUBJECT):
                self._look_up_subject(table)
            if time.monotonic() >= self._prune_at:
                self._prune_at = time.monotonic() + PRUNE_SECONDS
                self.history.prune(time.time())

    def _announce(self, table: str, event: HeardEvent) -> None:
        if isinstance(data := event.data, _ENDINGS):
            state = (tile := self.board.get(table)) and tile.document
            if state and event.sequence >= int(state.sequence) - FRESH_EVENTS:
                news = ending_news(data.TYPE, data.shoe, data.round, data.round_id)
                self.board.add_ending(table, news)

    def _look_up_subject(self, table: str) -> None:
        if (tile := self.board.get(table)) and tile.document and tile.incident:
            facts = tile.subject or (tile.document.incident and tile.document.incident.args) or {}
            if isinstance(round_id := facts.get("round_id"), str):
                subject = self.history.round(table, round_id)
            else:
                subject = self.history.round_of_incident(table, tile.incident)
            self.board.set_subject(table, subject)

    def _report(self, table: str, problem: Phrase, *, unreadable: bool) -> None:
        self.board.set_problem(table, problem, unreadable=unreadable)
        self.metrics.count_bad_message(table)
        self._warn(table, f"{table}: {problem}")

    def _warn(self, about: str, text: str) -> None:
        """Once a minute for each table, or a broken one would fill the log."""
        if time.monotonic() >= self._warn_at.get(about, 0):
            self._warn_at[about] = time.monotonic() + 60
            log.warning("%s", printable(text))
