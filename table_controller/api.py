"""Replaying and roads for Python programs. Events and documents are dicts, as on MQTT."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import structs

from table_controller.contract.events import Event, RoundOpened
from table_controller.errors import InputError
from table_controller.game.roads import ShoeResult, roads_document
from table_controller.scanlog.replay import Replay
from table_controller.settings.loading import Layers, layer_of
from table_controller.text import suggestion

Json = dict[str, Any]
EXAMPLES = Path(__file__).with_name("examples")


@dataclass(frozen=True, kw_only=True)
class Round:
    """Only a round whose `status` is "result" is to be paid."""

    shoe: int
    number: int
    round_id: str
    status: Literal["result", "cancelled", "voided", "unfinished"]
    player: tuple[str, ...] = ()
    banker: tuple[str, ...] = ()
    winner: Literal["player", "banker", "tie"] | None = None


@dataclass(frozen=True, kw_only=True)
class Replayed:
    events: list[Json]
    rounds: list[Round]
    state: Json  # the final state document

    @property
    def results(self) -> list[Json]:
        """Every `round.result` event, including those voided later."""
        return [event for event in self.events if event["type"] == "round.result"]

    @property
    def incidents(self) -> list[Json]:
        """Every `incident.opened` event."""
        return [event for event in self.events if event["type"] == "incident.opened"]


def replay(
    log: str | os.PathLike[str] | Iterable[str],
    settings: Mapping[str, object] | None = None,
    *,
    keep_going: bool = False,
) -> Replayed:
    """Replay a scan log: a file's path, or a list of its lines, such as a list of cards.

    `settings` act like `--set`: `{"game.decks": 6}`. Raises InputError.
    """
    if not isinstance(settings, Mapping | None):
        raise InputError('settings are a dict, as in {"game.decks": 6}')
    if isinstance(log, str) and "\n" in log:
        raise InputError("a string is a log's path. For a log's text, pass text.splitlines()")
    if isinstance(log, bytes | io.BufferedIOBase):
        raise InputError("a log is text: pass its path, or open it in text mode")
    run = Replay(Layers(arguments=layer_of(settings or {}, "settings")), keep_going)
    source = Path(log) if isinstance(log, str | os.PathLike) else log
    events = list(_plain(run.run(source)))
    return Replayed(events=events, rounds=_rounds(events), state=as_json(run.table.document()))


def roads(events: Iterable[Mapping[str, Any]]) -> Json:
    """The roads document of the latest shoe with a result, from one table's events in order."""
    shoe = 1
    results: dict[str, ShoeResult] = {}
    for event in events:
        data = event["data"]
        if event["type"] == "round.voided":
            results.pop(data["round_id"], None)
        elif event["type"] == "round.result":
            if data["shoe"] != shoe:
                shoe, results = data["shoe"], {}
            player, banker = data["player"], data["banker"]
            top = max(player["total"], banker["total"])
            results[data["round_id"]] = ShoeResult(
                data["winner"], top, bool(player["pair"]), bool(banker["pair"])
            )
    return as_json(roads_document(shoe, results.values()))


def example_log(name: str) -> Path:
    """One of the scan logs that come with the package, such as "overdraw"."""
    logs = {path.stem: path for path in sorted(EXAMPLES.glob("*.log"))}
    if name not in logs:
        raise InputError(
            f"there is no example log {name!r}.{suggestion(name, logs)} "
            f"There are: {', '.join(logs)}"
        )
    return logs[name]


def as_json(document: object) -> Json:
    plain: Json = msgspec.json.decode(msgspec.json.encode(document))
    return plain


def _plain(events: Iterable[Event]) -> Iterator[Json]:
    """Rounds share their `limits`, which are most of what a day's events hold."""
    limits: object = None
    plain_limits: Json = {}
    for event in events:
        if type(opened := event.data) is not RoundOpened:
            yield as_json(event)
            continue
        if opened.limits is not limits:
            limits, plain_limits = opened.limits, as_json(opened.limits)
        plain = as_json(structs.replace(event, data=structs.replace(opened, limits=None)))
        plain["data"]["limits"] = plain_limits
        yield plain


def _rounds(events: Iterable[Json]) -> list[Round]:
    rounds: dict[str, Round] = {}
    for event in events:
        data = event["data"]
        key = data.get("round_id")
        if event["type"] == "round.opened":
            rounds[key] = Round(
                shoe=data["shoe"], number=data["round"], round_id=key, status="unfinished"
            )
        elif key in rounds:
            rounds[key] = replace(rounds[key], **_change(rounds[key], event["type"], data))
    return list(rounds.values())


def _change(before: Round, kind: str, data: Json) -> Json:
    match kind:
        case "card.dealt":
            return {data["hand"]: (*getattr(before, data["hand"]), data["card"])}
        case "card.withdrawn":
            return {data["hand"]: getattr(before, data["hand"])[:-1]}
        case "round.result":
            return {"status": "result", "winner": data["winner"]}
        case "round.cancelled" | "round.voided":
            return {"status": kind.removeprefix("round."), "winner": None}
    return {}
