"""Whether a table could start on a folder, and has room to go on."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from table_controller.errors import InputError
from table_controller.journal.database import FILE_NAME
from table_controller.journal.reader import reading
from table_controller.journal.writer import check_can_continue

CLOCK_WARNING_MS = 2000
LOW_BYTES = 100 * 1024 * 1024  # about a week of play


def check_journal(folder: Path, table_id: str) -> str:
    """A sentence about a sound journal. Raises InputError with the remedy. Changes nothing."""
    folder = folder.absolute()
    path = folder / FILE_NAME
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not nearest.is_dir() or not os.access(path if path.exists() else nearest, os.W_OK):
        raise InputError(f"this user cannot write a journal in {folder}. Give another --data-dir.")
    if warning := low_disk_warning(nearest):
        raise InputError(warning)
    room = f"{shutil.disk_usage(nearest).free / 2**30:.1f} GiB free"
    if not path.exists():
        return f"none yet; `run` starts one in {folder} ({room})"
    with reading(folder) as reader:
        check_can_continue(reader.origin(), table_id, folder)
        last = reader.last()
        if last and (ahead_ms := last.time - time.time() * 1000) > CLOCK_WARNING_MS:
            raise InputError(clock_warning(ahead_ms))
        sequence, shoe = (last.sequence, last.shoe) if last else (0, 0)
        waiting = max(0, sequence - reader.state().delivered)
    return f"{path}: shoe {shoe}, {sequence} events, {waiting} not yet delivered ({room})"


def low_disk_warning(folder: Path) -> str | None:
    with suppress(OSError):
        if (free := shutil.disk_usage(folder).free) < LOW_BYTES:
            return (
                f"the disk of {folder} has {free // 2**20} MiB left, and a full disk stops the "
                "table. Free some room, or move old shoes to another disk with `archive`."
            )
    return None


def clock_warning(ahead_ms: float) -> str:
    found = f"the table's clock was found {abs(ahead_ms) / 1000:.0f} seconds"
    if ahead_ms < 0:
        return (
            f"{found} behind this PC's, so `closes_at` is too early. It catches up when the table "
            "next stands still."
        )
    return (
        f"{found} ahead of this PC's, so `closes_at` is too late. If the PC's clock is wrong, set "
        "it. If it is right, the table's runs 5% slow until they agree; a new --data-dir "
        "between shoes ends this at once."
    )
