"""What the commands that read a journal share."""

from pathlib import Path

from table_controller.cli.options import settings_from
from table_controller.errors import InputError


def journal_folder(data_dir: Path | None, config: Path | None, sets: list[str] | None) -> Path:
    from table_controller.journal.database import default_folder

    table_id = settings_from(config, sets).table.id
    return data_dir or default_folder(table_id)


def time_option(option: str, text: str) -> int:
    from table_controller.table.times import parse_time

    try:
        return parse_time(text.strip())
    except (ValueError, OverflowError):
        raise InputError(
            f'{option}: {text[:40]} is not a time. Write "2026-03-01 12:00" (UTC), or add your '
            'zone: "2026-03-01 12:00+02:00".'
        ) from None
