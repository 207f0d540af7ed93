"""An evidence file's page. It is a function of the rows, so that `verify` can make it again.

A released page must stay the same to the byte. To change it, add a format and keep this one.
"""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from table_controller.contract.inputs import Command, Felt, Input, Report, Scan
from table_controller.contract.streams import PRACTICE_MARK
from table_controller.contract.times import format_time
from table_controller.event_lines import line_of
from table_controller.evidence.rows import ENDINGS, Event, Excerpt, Row
from table_controller.game.cards import RED_SUITS, with_symbol
from table_controller.languages import LANGUAGES, shipped, wording_of
from table_controller.words import Phrase, phrase

SIDES = ("player", "banker")
_FRAME = Path(__file__).with_name("frame.html")


def page_of(excerpt: Excerpt, pictures: Sequence[tuple[int, bytes]], digest: str) -> str:
    figures = (
        f'<figure><img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
        f"<figcaption>{format_time(time)}</figcaption></figure>"
        for time, jpeg in pictures
    )
    options = (
        f'<option value="{tag}">{shipped(tag)["language.name"]}</option>' for tag in LANGUAGES
    )
    parts = (_Part(excerpt, tag).html(digest) for tag in LANGUAGES)
    frame = _FRAME.read_text("utf-8").replace("{title}", escape(excerpt.round_id))
    head, tail = frame.replace("{options}", "".join(options)).split("{body}")
    return "\n".join([head, *parts, *figures, tail])


class _Part:
    """The page in one language."""

    def __init__(self, excerpt: Excerpt, language: str) -> None:
        self._excerpt, self._language, self._wording = excerpt, language, wording_of(language)
        self._events = {event["type"]: event for event in excerpt.events()}
        self._heads = excerpt.heads()

    def html(self, digest: str) -> str:
        direction = self._say("language.direction")
        hidden = " hidden" * (self._language != "en")
        start = f'<main lang="{self._language}" dir="{direction}"{hidden}>'
        sections = (*self._summary(), *self._story(), *self._pay_table(), *self._proof(digest))
        return "\n".join([start, *sections, "</main>"])

    def _say(self, key: str, /, **args: Any) -> str:
        return escape(self._wording.say(key, args), quote=False)

    def _word(self, words: Phrase) -> str:
        return self._say(words.key, **words.args)

    def _summary(self) -> Iterator[str]:
        opened, round_id = self._events["round.opened"], self._excerpt.round_id
        yield f"<h1>{self._say('round_of_shoe', **opened['data'])}</h1>"
        if f".{PRACTICE_MARK}" in round_id:
            yield f'<p class="outcome">{self._say("practice")}</p>'
        yield f"<p><code>{escape(round_id)}</code></p>"
        yield f"<p>{self._say('evidence.opened', time=opened['time'])}</p>"
        if opened["data"]["dealer"]:
            yield f"<p>{self._say('dealer_named', **opened['data'])}</p>"
        if result := self._events.get("round.result"):
            hands = (self._hand(side, result["data"][side]) for side in SIDES)
            yield f'<div class="hands" dir="ltr">{"".join(hands)}</div>'
        for ending in filter(None, map(self._events.get, ENDINGS)):
            yield f'<p class="outcome">{self._word(line_of(ending).phrase)}</p>'

    def _hand(self, side: str, hand: dict[str, Any]) -> str:
        cards = "".join(
            f'<b class="card{" red" * (card[1] in RED_SUITS)}">{escape(with_symbol(card))}</b>'
            for card in hand["cards"]
        )
        return f"<p>{self._say(f'side.{side}')} {int(hand['total'])}<br>{cards}</p>"

    def _story(self) -> Iterator[str]:
        rows = [
            (
                f"{row.number}{'' if self._is_proved(row) else ' *'}",
                self._time(row),
                self._input(row),
                "<br>".join(
                    self._word(line_of(each).phrase) for each in row.entry.decoded_events()
                ),
            )
            for row in self._excerpt.rows
            if row.events or self._input(row)
        ]
        yield from self._table("story", ("row", "time", "input", "followed"), rows)

    def _time(self, row: Row) -> str:
        day, _, time = format_time(row.time).removesuffix("Z").partition("T")
        return time if self._events["round.opened"]["time"].startswith(day) else f"{day} {time}"

    def _is_proved(self, row: Row) -> bool:
        return any(row.number in rows for rows in self._heads.values())

    def _input(self, row: Row) -> str:
        if row.input is None:
            return self._say("evidence.withheld")
        told = row.entry.parsed_input()
        if words := _input_phrase(told):
            return self._word(words)
        line = row.entry.line.decode().partition(" ")[2]
        return line and f"<code>{escape(line, quote=False)}</code>"

    def _pay_table(self) -> Iterator[str]:
        opened: Event = self._events["round.opened"]["data"]
        paid = self._events.get("round.result", {}).get("data", {}).get("payouts", {})
        rows = [
            (
                self._title(name, bet),
                "<br>".join(
                    self._say("evidence.way", way=way, pays=pays)
                    if len(bet["pays"]) > 1
                    else escape(pays)
                    for way, pays in bet["pays"].items()
                ),
                *(escape(each or "") for each in (bet["min"], bet["max"], paid.get(name))),
            )
            for name, bet in (opened.get("limits") or {}).items()
            if name in opened["bets"]
        ]
        yield from self._table("pay_table", ("bet", "pays", "min", "max", "paid"), rows)

    def _title(self, name: str, bet: dict[str, Any]) -> str:
        own = None if bet.get("title_code") else bet.get("title")
        own = bet.get("titles", {}).get(self._language, own)
        return escape(own) if own else self._say("evidence.bet_title", bet=name)

    def _proof(self, digest: str) -> Iterator[str]:
        yield f"<h2>{self._say('evidence.proof')}</h2>"
        for head, rows in self._heads.items():
            yield f"<p>{self._say('evidence.head', first=rows[0], last=rows[-1])}</p>"
            yield f"<p><code>table-controller verify FILE.zip --head {escape(head)}</code></p>"
        yield f"<p>{self._say('evidence.unproved')}</p>"
        yield f"<p><code>rows.json SHA-256 {digest}</code></p>"

    def _table(
        self, title: str, columns: Iterable[str], rows: Sequence[Sequence[str]]
    ) -> Iterator[str]:
        if not rows:
            return
        heads = "".join(f"<th>{self._say(f'evidence.column.{each}')}</th>" for each in columns)
        yield f"<h2>{self._say(f'evidence.{title}')}</h2><table><thead><tr>{heads}</tr></thead>"
        for row in rows:
            yield f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>"
        yield "</table>"


def _input_phrase(told: Input | None) -> Phrase | None:
    match told:
        case Scan():
            return phrase("evidence.scan", device=told.device, code=told.payload)
        case Report(card=str()):
            return phrase("evidence.scan", device=told.device, code=told.card)
        case Command():
            text = f"{told.name} {told.argument}".strip()
            return phrase("evidence.command", command=text, by=told.by)
        case Felt():
            return phrase(
                "evidence.felt", device=told.device, player=told.player, banker=told.banker
            )
    return None
