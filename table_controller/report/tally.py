"""Running counts: for one dealer at one table, and over time."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from table_controller.report.document import Slot
from table_controller.report.period import Period

HOUR_MS = 3_600_000
QUARTER_MS = HOUR_MS // 4  # every time zone's offset is a multiple of this
ENDINGS = ("result", "cancelled", "voided")
COUNTS = ("rounds", *ENDINGS, "incidents", "doubted", "rescans", "failed_reads", "unknown_codes")

# A count's key is its name, ("doubt", reason) or ("witness", device, verdict).
Tally = Counter[str | tuple[str, ...]]


def figures(tallies: Iterable[Tally]) -> dict[str, Any]:
    """The fields of `Figures`, for these tallies together."""
    total = sum(tallies, Tally())
    doubts: dict[str, int] = {}
    witnesses: dict[str, dict[str, int]] = {}
    for key, count in total.most_common():
        match key:
            case ("doubt", reason):
                doubts[reason] = count
            case ("witness", device, verdict):
                witnesses.setdefault(device, {})[verdict] = count
    paced, paced_ms = total["paced"], total["paced_ms"]
    return {name: total[name] for name in COUNTS} | {
        "unfinished": total["rounds"] - sum(total[name] for name in ENDINGS),
        "rounds_per_hour": round(paced * HOUR_MS / paced_ms, 1) if paced_ms else None,
        "held_seconds": total["held_ms"] / 1000,
        "doubts": doubts,
        "witnesses": dict(sorted(witnesses.items())),
    }


class Timeline:
    """Counts by the quarter of an hour."""

    def __init__(self) -> None:
        self.rounds: Counter[int] = Counter()
        self.incidents: Counter[int] = Counter()

    def slots(self, period: Period) -> list[Slot]:
        """Groups the counts by hour, day or month. The hour that repeats in autumn gets two."""
        if not (busy := {*self.rounds, *self.incidents}):
            return []
        days = (max(busy) - min(busy)) * QUARTER_MS / (24 * HOUR_MS)
        form = "%Y-%m-%d %H:00" if days <= 2 else "%Y-%m-%d" if days <= 92 else "%Y-%m"
        slots: dict[object, Slot] = {}
        for quarter in sorted(busy.union(range(min(busy), max(busy), 4 if days <= 92 else 96))):
            moment = period.local(quarter * QUARTER_MS)
            label = moment.strftime(form)
            slot = slots.setdefault((label, days <= 2 and moment.utcoffset()), Slot(label))
            slot.rounds += self.rounds[quarter]
            slot.incidents += self.incidents[quarter]
        return list(slots.values())
