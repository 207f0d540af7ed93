"""Feeds a scan log to a table, with no waiting and no broker."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from table_controller.contract.events import Event
from table_controller.contract.inputs import Command, Configure, Input, Report, Scan, Tick
from table_controller.contract.rules import EDITION
from table_controller.contract.times import format_time
from table_controller.errors import InputError
from table_controller.game.cards import CUT, DECK
from table_controller.scanlog.files import STANDARD_INPUT, read_lines
from table_controller.scanlog.keep_going import force_start
from table_controller.scanlog.lines import BadLine, Directive, parse_line
from table_controller.scanlog.record import Record
from table_controller.scanlog.spelling import LISTED_CODES
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers, anchored, layer_of, parse_pair
from table_controller.table.commands.vocabulary import parse_barcode
from table_controller.table.devices.scanner import POSITIONS
from table_controller.table.machine import Table

STREAM = "replay"


class Origin(msgspec.Struct):
    table: str
    stream: str


class Replay:
    def __init__(self, layers: Layers, keep_going: bool = False) -> None:
        self.line = 0  # the line that caused the latest events
        self.told: Input = Tick()  # that line's input
        self.deferred: dict[int, int] = {}  # shoe -> first line whose game settings were deferred
        self._keep_going = keep_going
        self._opens_by_card = ("rounds", "open") not in layers.given()
        defaults = layer_of({"rounds.confirm": "never", "rounds.open": "first-card"}, "replay")
        self._layers = Layers(defaults | layers.file, dict(layers.log), layers.arguments)
        self._record = Record()
        self._listed_codes: dict[str, str] = {}
        self._origin: str | None = None
        self._edition = EDITION
        self._table_id = ""
        self._table: Table | None = None
        self._configure = self._read_settings()
        self._settings_changed = False

    @property
    def table(self) -> Table:
        """Created lazily, so that the log's opening lines can set its id."""
        if self._table is None:
            self._table = self._new_table()
        return self._table

    def run(self, log: Path | Iterable[str]) -> Iterator[Event]:
        for events in self.steps(log):
            yield from events

    def steps(self, log: Path | Iterable[str]) -> Iterator[list[Event]]:
        """Yields one list of events per input."""
        name, folder, lines = "log", Path(), log
        if isinstance(log, Path):
            name = "standard input" if str(log) == STANDARD_INPUT else str(log)
            folder, lines = log.parent, read_lines(log)
        assert not isinstance(lines, Path)
        for self.line, line in enumerate(lines, 1):
            try:
                time, contents = parse_line(line, self._configure.codes)
                if self._settings_changed and _has_input(time, contents):
                    yield self._take_new_settings()
                    time, contents = parse_line(line, self._configure.codes)
                if contents and isinstance(contents[0], Directive):
                    if time is not None and self._table:
                        yield self.feed(Tick(), time)
                    self._direct(contents[0], f"{name}:{self.line}", folder)
                    continue
                for told in contents or ([] if time is None else [Tick()]):
                    assert not isinstance(told, Directive)
                    yield self.feed(told, time)
            except BadLine as error:
                raise InputError(f"{name}:{self.line}: {error}") from None
        if self._settings_changed:
            yield self._take_new_settings()

    def feed(self, told: Input, time: int | None = None) -> list[Event]:
        table = self._table or self.table
        now, self.told = table.state.now, told
        if time is not None and now is not None and time < now:
            raise BadLine(f"time runs backwards: {format_time(time)} is before {format_time(now)}")
        position = table.state.rules.witnesses and isinstance(told, Scan) and told.position
        if position and position not in POSITIONS:
            raise BadLine(f"@scan: a position is one of {', '.join(POSITIONS)}")
        if table.state.shoe is not self._record.shoe:
            self._record.follow(table.state.shoe)
        if isinstance(told, Command) and told.name == "void":
            told = self._record.vouch(told, table)
        starts = (self._opens_by_card or self._keep_going) and _what_it_starts(told)
        if not starts:
            return table.apply(told, time)

        events = table.apply(Tick(), time)
        if starts == "round" and self._opens_by_card:
            self._opens_by_card = False
            self._layers.file |= layer_of({"rounds.open": "dealer"}, "replay")
            events += self._take_new_settings()
        if self._keep_going:
            return events + force_start(table, told, starts)
        return events + table.apply(told)

    def _direct(self, directive: Directive, where: str, folder: Path) -> None:
        self._settings_changed = True
        try:
            match directive:
                case Directive("set", pair):
                    self._set(pair, where, folder)
                case Directive("codes", text):
                    codes = msgspec.json.decode(text, type=dict[str, str])
                    if not set(codes.values()) <= {*DECK, CUT}:
                        raise BadLine("@codes gives each code a card such as AS, or CUT")
                    self._listed_codes |= codes
                case Directive("edition", text):
                    self._edition = msgspec.json.decode(text, type=int)
                    # A full set of settings follows, so forget the earlier devices and bets.
                    log = self._layers.log
                    self._layers.log = {k: log[k] for k in log if k[0] not in ("devices", "bets")}
                    if self._edition > EDITION:
                        raise BadLine("a later release wrote this log. Upgrade table-controller")
                case Directive(name) if self._table:
                    raise BadLine(f"@{name} belongs at the top. Replay each export by itself.")
                case Directive("origin", text):
                    origin = msgspec.json.decode(text, type=Origin)
                    self._edition = 1  # until the export says otherwise
                    self._origin = f"{origin.table}.{origin.stream}"
                    self._layers.log |= layer_of({"table.id": origin.table}, where)
                case Directive("state", text):
                    self._configure = self._read_settings()
                    self._table = self._new_table(text.encode())
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadLine(f"@{directive.name}: {error}") from None

    def _set(self, pair: str, where: str, folder: Path) -> None:
        layer = anchored(parse_pair(pair, where), folder)
        if ("cards", "codes") in layer:
            self._listed_codes = {}
        if ("rounds", "open") in layer:
            self._opens_by_card = False
        for key in layer:  # reinsert, so that the latest line wins, even over a parent table
            self._layers.log.pop(key, None)
        self._layers.log |= layer

    def _read_settings(self) -> Configure:
        settings = self._layers.settings()
        self._table_id, earlier_id = settings.table.id, self._table_id
        if self._table_id != earlier_id and self._table:
            where = self._layers.given()["table", "id"].where
            raise InputError(f"{where}: table.id belongs before the log's first input")
        listed = settings.cards.codes == LISTED_CODES and self._listed_codes
        return configure(settings, listed or None, self._edition)

    def _take_new_settings(self) -> list[Event]:
        self._settings_changed = False
        self._configure = self._read_settings()
        events = self.table.apply(self._configure)
        state = self.table.state
        if state.shoe.game != state.rules.game and state.shoe.stage != "ended":
            self.deferred[state.shoe.number] = self.deferred.get(state.shoe.number, self.line)
        return events

    def _new_table(self, saved: bytes | None = None) -> Table:
        return Table(self._table_id, STREAM, self._configure, saved, self._origin)


def _has_input(time: int | None, contents: list[Input | Directive]) -> bool:
    return not isinstance(contents[0], Directive) if contents else time is not None


def _what_it_starts(told: Input) -> str | None:
    name = None
    if isinstance(told, Scan) and len(told.payload) > 7:
        name = (parse_barcode(told.payload) or [None])[0]
    elif isinstance(told, Command):
        name = told.name
    elif isinstance(told, Report) and told.kind in ("draw", "reuse"):
        return "hand" if (told.hand, told.position) == ("player", 1) else None
    return name if name in ("round", "shoe") else None
