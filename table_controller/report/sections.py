"""A report as titled tables of plain words, the same in a terminal, a spreadsheet and a page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from table_controller.contract.times import parse_time
from table_controller.report.document import Ending, Figures, Incident, Report
from table_controller.report.period import END_OF_TIME_MS, Period

NO_DEALER = "(not named)"
VERDICTS = ("agrees", "disagrees", "unsure")
# Where a fixed word would puzzle a reader.
WORDS = {
    "manual": "paused for the manager",
    "age": "too old",
    "idle": "table stood idle",
    "twin": "two equal cards running",
    "held": "table was held",
    "held_before": "held before the hand",
    "repeat": "same card again",
    "manager": "manager's decision",
    "unknown": "not on record",
    "superseded": "gave way to another",
    "repeats_earlier_shoe": "repeats an earlier shoe",
}


class Seconds(float):
    """A length of time, which a spreadsheet gets as a number."""


class Moment(int):
    """Milliseconds since 1970."""


class RoundId(str):
    """A person is shown only its shoe and round."""


Cell = str | int | float | None


class Section(NamedTuple):
    name: str
    title: str
    columns: Sequence[str]
    rows: list[Sequence[Cell]]
    if_empty: str | None = None  # with None, an empty section is left out


def heading(period: Period) -> str:
    start = period.spell(period.start) if period.start else "the first record"
    end = period.spell(period.end) if period.end < END_OF_TIME_MS else "the last record"
    return f"From {start} to {end}, in {period.zone or 'this PC’s time zone'}"


def findings(report: Report) -> list[str]:
    """What a compliance officer should see first."""
    lines = [f"{odds.table}: {odds.verdict}" for odds in report.odds if odds.beyond_chance]
    lines += [
        f"{shoe.table}: shoe {shoe.shoe} is suspect ({plain_words(shoe.reason)})."
        for shoe in report.suspect_shoes
    ]
    lines += [
        f"{change.table}: new cards are still owed{f' for set {change.set}' * bool(change.set)}."
        for change in report.card_changes
        if change.made_at is None
    ]
    lines += [
        f"{incident.table}: still held ({plain_words(incident.kind)})."
        for incident in report.incidents
        if incident.resolution is None
    ]
    return lines + report.remarks


def shown(cell: Cell, period: Period) -> str:
    match cell:
        case Moment():
            return period.spell(cell)
        case Seconds():
            return duration(cell)
        case RoundId():
            return "/".join(cell.split(".")[-2:])
        case int() | float():
            return f"{cell:,}"
    return cell or ""


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60:02} min"
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def sections(report: Report) -> list[Section]:
    tables = [(each.table, each) for each in report.tables]
    dealers = [(each.dealer or NO_DEALER, each) for each in report.dealers]
    every = (
        *_figures("Table", tables),
        *_figures("Dealer", dealers),
        *_incidents(report.incidents),
        _endings("voids", "Voids", report.voids, "No round was voided."),
        _endings("earlier_voids", "Voids of rounds before this period", report.earlier_voids),
        _endings("cancellations", "Cancelled rounds", report.cancellations),
        *_records(report),
    )
    return [section for section in every if section.rows or section.if_empty]


def odds_section(report: Report) -> Section:
    columns = ("Table", "Count", "Seen", "Expected", "Chance allows from", "Up to", "Verdict")
    rows: list[Sequence[Cell]] = [
        (
            *(odds.table, each.name, each.seen, each.expected, each.least, each.most),
            "more than chance" if each.beyond_chance else "chance",
        )
        for odds in report.odds
        for each in (*odds.outcomes, *odds.ranks, *odds.suits, *odds.cards)
    ]
    return Section("odds", "Outcomes and cards against the odds", columns, rows)


def _figures(who: str, named: Sequence[tuple[str, Figures]]) -> Iterator[Section]:
    key = who.lower()
    yield Section(
        f"{key}_rounds",
        f"Rounds by {key}",
        (who, "Rounds", "Results", "Cancelled", "Voided", "Unfinished", "Rounds an hour"),
        [
            (name, f.rounds, f.result, f.cancelled, f.voided, f.unfinished, f.rounds_per_hour)
            for name, f in named
        ],
    )
    yield Section(
        f"{key}_trouble",
        f"Trouble by {key}",
        (who, "Incidents", "Time held", "Doubted", "Rescans", "Failed reads", "Unknown codes"),
        [
            (
                *(name, f.incidents, Seconds(f.held_seconds), f.doubted, f.rescans),
                *(f.failed_reads, f.unknown_codes),
            )
            for name, f in named
        ],
    )
    yield Section(
        f"{key}_doubts",
        f"Why results waited, by {key}",
        (who, "Doubts"),
        [
            (
                name,
                ", ".join(f"{plain_words(doubt)} ({count:,})" for doubt, count in f.doubts.items()),
            )
            for name, f in named
            if f.doubts
        ],
    )
    yield Section(
        f"{key}_witnesses",
        f"What the witnesses said, by {key}",
        (who, "Witness", "Agreed", "Disagreed", "Unsure"),
        [
            (name, device, *(said.get(verdict, 0) for verdict in VERDICTS))
            for name, f in named
            for device, said in f.witnesses.items()
        ],
    )


def _incidents(incidents: Sequence[Incident]) -> Iterator[Section]:
    by_kind = defaultdict(list)
    for incident in incidents:
        by_kind[incident.kind].append(incident.seconds)
    yield Section(
        "incident_kinds",
        "Incidents by kind",
        ("Kind", "Incidents", "In all", "Longest"),
        [
            (plain_words(kind), len(times), Seconds(round(sum(times), 3)), Seconds(max(times)))
            for kind, times in sorted(by_kind.items(), key=lambda item: -len(item[1]))
        ],
    )
    yield Section(
        "incidents",
        "Incidents",
        ("Opened", "Table", "Shoe/round", "Kind", "Dealer", "Lasted", "Settled by", "How"),
        [
            (
                *(_at(i.opened_at), i.table, RoundId(i.round_id) if i.round_id else "between"),
                *(plain_words(i.kind), i.dealer, Seconds(i.seconds), i.by),
                plain_words(i.resolution or "still open"),
            )
            for i in incidents
        ],
        "There was no incident.",
    )


def _endings(
    name: str, title: str, endings: Sequence[Ending], if_empty: str | None = None
) -> Section:
    columns = ("When", "Table", "Shoe/round", "Dealer", "By", "Reason", "Note")
    rows: list[Sequence[Cell]] = [
        (_at(e.at), e.table, RoundId(e.round_id), e.dealer, e.by, plain_words(e.reason), e.note)
        for e in endings
    ]
    return Section(name, title, columns, rows, if_empty)


def _records(report: Report) -> Iterator[Section]:
    yield Section(
        "card_changes",
        "Card changes",
        ("Due", "Table", "Set", "Why", "Made", "Late by", "Rounds while due"),
        [
            (
                *(_at(c.due_at) or "not due", c.table, c.set),
                ", ".join(map(plain_words, c.reasons)) or "staff's choice",
                _at(c.made_at) or "not yet",
                None if c.late_seconds is None else Seconds(c.late_seconds),
                c.rounds_while_due,
            )
            for c in report.card_changes
        ],
        "No card change was due or made.",
    )
    yield Section(
        "suspect_shoes",
        "Suspect shoes",
        ("When", "Table", "Shoe", "Why", "Set", "Shuffler"),
        [
            (_at(s.at), s.table, s.shoe, plain_words(s.reason), s.set, s.shuffler)
            for s in report.suspect_shoes
        ],
    )
    yield Section(
        "notes",
        "Notes",
        ("When", "Table", "By", "Note"),
        [(_at(note.at), note.table, note.by, note.text) for note in report.notes],
    )


def for_people(section: Section, one_table: bool) -> Section:
    """Without the columns that say nothing: empty ones, and the only table's name."""
    kept = [
        index
        for index, column in enumerate(section.columns)
        if any(row[index] is not None for row in section.rows)
        and not (one_table and column == "Table" and index)
    ]
    return section._replace(
        columns=[section.columns[index] for index in kept],
        rows=[[row[index] for index in kept] for row in section.rows],
    )


def numeric_columns(section: Section) -> list[bool]:
    return [
        any(isinstance(cell, int | float) and not isinstance(cell, Moment) for cell in column)
        for column in zip(*section.rows, strict=True)
    ]


def _at(time: str | None) -> Moment | None:
    return None if time is None else Moment(parse_time(time))


def plain_words(word: str) -> str:
    return WORDS.get(word) or word.replace("_", " ")
