"""Writes out the pictures of the felt that were kept for some rounds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from table_controller.contract.inputs import Felt
from table_controller.journal.history.rounds import RoundRecord
from table_controller.journal.picture_store import load_picture
from table_controller.scanlog.lines import parse_line
from table_controller.storage.files import make_folder, write_file


def write_pictures(records: Sequence[RoundRecord], data_dir: Path, folder: Path) -> Iterator[Path]:
    """Yields each file written. The picture of a withheld step is left out."""
    for record in records:
        for step in record.steps:
            told = parse_line(step.input)[1] if step.witness else []
            digest = next((each.picture for each in told if isinstance(each, Felt)), None)
            if jpeg := digest and load_picture(data_dir, digest):
                make_folder(folder)
                path = folder / f"shoe-{record.shoe}-round-{record.round}-row-{step.row}.jpg"
                write_file(path, jpeg)
                yield path
