"""What the commands that read a journal share."""

from pathlib import Path

from table_controller.cli.options import settings_from
from table_controller.errors import InputError

DAY_MS = 86_400_000


def journal_folder(data_dir: Path | None, config: Path | None, sets: list[str] | None) -> Path:
    from table_controller.journal.database import default_folder

    table_id = settings_from(config, sets).table.id
    return data_dir or default_folder(table_id)


def time_option(option: str, text: str) -> int:
    from table_controller.table.times import format_time, parse_time

    try:
        ms = parse_time(text.strip())
        format_time(ms - DAY_MS)  # the calendar's very first day cannot be worked with
    except (ValueError, OverflowError):
        raise InputError(
            f'{option}: {text[:40]} is not a time. Write "2026-03-01 12:00" (UTC), or add your '
            'zone: "2026-03-01 12:00+02:00".'
        ) from None
    return ms
