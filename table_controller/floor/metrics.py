"""The floor's figures for Prometheus, counted from the events heard since it started."""

from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from table_controller.contract import events
from table_controller.contract.documents import StateDocument
from table_controller.floor.board import Board
from table_controller.floor.reading import HeardEvent
from table_controller.game.drawing import Winner

PREFIX = "table_controller"
ROUND_SECONDS = (10, 15, 20, 25, 30, 45, 60, 120, 300)
MAX_NAMES = (
    32  # of one table's devices, incident kinds or verdicts: Prometheus keeps every series for ever
)


class Metrics:
    def __init__(self, board: Board) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]  # they would double each scrape
        self._registry = registry = CollectorRegistry()
        registry.register(_Presence(board))

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, ["table", *labels], PREFIX, registry=registry)

        self._rounds = counter("rounds", "Rounds, by how they ended.", "outcome")
        self._voided = counter("voided_rounds", "Results that were overturned.")
        self._incidents = counter("incidents", "Incidents that were opened.", "kind")
        self._failed_reads = counter("failed_reads", "No-reads and unknown codes.", "device")
        self._verdicts = counter("witness_verdicts", "What witnesses said.", "device", "verdict")
        self._bad_messages = counter("bad_messages", "Reports of malformed or lost messages.")
        self._seconds = Histogram(
            "round_seconds",
            "From a round's opening to its result.",
            ["table"],
            PREFIX,
            registry=registry,
            buckets=ROUND_SECONDS,
        )
        self._started: dict[str, object] = {}
        self._opened: dict[str, tuple[str, int]] = {}
        self._names: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def start(self, table: str, state: StateDocument | None) -> None:
        """Each series begins at zero, or Prometheus would miss its first increase."""
        devices, witnesses = ([*state.devices], state.witnesses) if state else ([], ())
        if self._started.get(table) == (devices, witnesses):
            return
        self._started[table] = devices, witnesses
        for metric in (self._voided, self._bad_messages, self._seconds):
            metric.labels(table)
        for outcome in (*get_args(Winner), "cancelled"):
            self._rounds.labels(table, outcome)
        for kind in get_args(events.IncidentKind):
            self._incidents.labels(table, self._label(table, "kind", kind))
        for device in devices:
            self._failed_reads.labels(table, self._label(table, "device", device))
        for device in witnesses:
            for verdict in get_args(events.Verdict):
                self._verdicts.labels(table, self._label(table, "device", device), verdict)

    def count_bad_message(self, table: str) -> None:
        self._bad_messages.labels(table).inc()

    def count(self, table: str, event: HeardEvent) -> None:
        match data := event.data:
            case events.RoundOpened():
                self._opened[table] = (data.round_id, event.time_ms)
            case events.RoundResult():
                self._rounds.labels(table, data.winner).inc()
                round_id, opened_ms = self._opened.pop(table, (None, 0))
                if round_id == data.round_id:
                    self._seconds.labels(table).observe(max(0, event.time_ms - opened_ms) / 1000)
            case events.RoundCancelled():
                self._rounds.labels(table, "cancelled").inc()
            case events.RoundVoided():
                self._voided.labels(table).inc()
            case events.IncidentOpened():
                self._incidents.labels(table, self._label(table, "kind", data.kind)).inc()
            case events.WitnessReported():
                device = self._label(table, "device", data.device)
                verdict = self._label(table, "verdict", data.verdict)
                self._verdicts.labels(table, device, verdict).inc()
            case events.ScanRejected(reason="no_read" | "unknown_code"):
                self._failed_reads.labels(table, self._label(table, "device", data.device)).inc()

    def _label(self, table: str, label: str, name: str | None) -> str:
        name, known = (name or "unnamed")[:64], self._names[table, label]
        if len(known) < MAX_NAMES:
            known.add(name)
        return name if name in known else "other"


class _Presence(Collector):
    def __init__(self, board: Board) -> None:
        self._board = board

    def collect(self) -> Iterator[Metric]:
        connected = self._board.broker_trouble is None
        yield GaugeMetricFamily(f"{PREFIX}_broker_up", "The monitor hears the broker.", connected)
        up = GaugeMetricFamily(f"{PREFIX}_table_up", "Online, with no fault.", labels=["table"])
        for tile in self._board.tiles():
            up.add_metric([tile.table], tile.status == "online" and not tile.fault)
        yield up
