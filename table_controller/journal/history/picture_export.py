"""Writes out the pictures of the felt that were kept for some rounds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from table_controller.contract.inputs import Felt
from table_controller.journal.history.rounds import RoundRecord
from table_controller.journal.picture_store import load_picture
from table_controller.scanlog.lines import parse_line


def write_pictures(records: Sequence[RoundRecord], data_dir: Path, folder: Path) -> Iterator[Path]:
    """A step that is withheld has no picture either."""
    for record in records:
        for step in record.steps:
            told = parse_line(step.input)[1] if step.witness else []
            digest = next((each.picture for each in told if isinstance(each, Felt)), None)
            if jpeg := digest and load_picture(data_dir, digest):
                folder.mkdir(parents=True, exist_ok=True)
                path = folder / f"shoe-{record.shoe}-round-{record.round}-row-{step.row}.jpg"
                path.write_bytes(jpeg)
                yield path
