"""The stretch of time that a report covers, and the time zone that it is told in."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo, available_timezones

from table_controller.contract.times import parse_time
from table_controller.errors import InputError
from table_controller.text import suggestion

END_OF_TIME_MS = parse_time("8999-01-01")


class ShownTwice(InputError):
    def __init__(self, readings: list[datetime]) -> None:
        self.choices = [reading.isoformat() for reading in readings]
        first, second = readings
        super().__init__(
            f"the clocks showed {first:%H:%M} twice on {first.date()}, when they went back. "
            f'Write "{first}" for the first time, or "{second}" for the second.'
        )


class Period(NamedTuple):
    """From `start` up to but not including `end`. A `zone` of None is this PC's."""

    start: int = 0
    end: int = END_OF_TIME_MS
    zone: tzinfo | None = None

    @classmethod
    def of(cls, start: str | None, end: str | None, zone_name: str | None) -> Self:
        """From what a person typed. A date alone stands for the whole of that day."""
        zone = _zone(zone_name) if zone_name else None
        period = cls(
            _moment(start, zone, days_on=0) if start else 0,
            _moment(end, zone, days_on=1) if end else END_OF_TIME_MS,
            zone,
        )
        if period.end <= period.start:
            raise InputError(
                f"the period has to end after it begins, at {period.spell(period.start)}. For a "
                "night shift, give both dates."
            )
        return period

    def holds(self, ms: int) -> bool:
        return self.start <= ms < self.end

    def local(self, ms: int) -> datetime:
        return datetime.fromtimestamp(ms // 1000, UTC).astimezone(self.zone)

    def spell(self, ms: int) -> str:
        """As the studio's clocks showed it, with the offset where they showed it twice."""
        moment = self.local(ms)
        shown = moment.replace(tzinfo=None)
        return str(moment if len(_readings(shown, self.zone)) > 1 else shown)


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        known = {zone.rpartition("/")[2].lower(): zone for zone in sorted(available_timezones())}
        city = known.get(name.rpartition("/")[2].lower().replace(" ", "_"))
        hint = suggestion(city or name[:60], known.values())
        raise InputError(
            f"{name[:60]} is not a time zone. Give a name such as Europe/Riga, or UTC.{hint}"
        ) from None


def _moment(text: str, zone: tzinfo | None, days_on: int) -> int:
    text = re.sub(r"(^|[T ])(\d:\d\d)", r"\g<1>0\2", text.strip().upper())
    today = datetime.now(zone).date()
    try:
        if re.fullmatch(r"\d{4}-?\d\d-?\d\d|TODAY|YESTERDAY", text):
            named = {"TODAY": today, "YESTERDAY": today - timedelta(1)}
            day = (named.get(text) or date.fromisoformat(text)) + timedelta(days_on)
            readings = [datetime.combine(day, time(), zone).astimezone(UTC)]
        else:
            moment = datetime.fromisoformat(f"{today} {text}" if text[2:3] == ":" else text)
            readings = [moment] if moment.tzinfo else _readings(moment, zone)
        times = [parse_time(reading.isoformat()) for reading in readings]
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f'{text[:40]} is not a time. Write 2026-03-01, "2026-03-01 06:00", 06:00 for today, '
            "today or yesterday."
        ) from None
    if not times:
        raise InputError(f"the clocks skipped {text}, when they went forward. Give a later time.")
    if len(times) > 1:
        raise ShownTwice(readings)
    return times[0]


def _readings(shown: datetime, zone: tzinfo | None) -> list[datetime]:
    """Each moment at which the zone's clocks showed this: none, one or two."""
    both = {shown.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    local = (moment.astimezone(zone) for moment in sorted(both))
    return [moment for moment in local if moment.replace(tzinfo=None) == shown]
