"""`decode`: the camera's reader, on files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from table_controller.cli.options import Config, Sets, settings_from


def decode(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Pictures, videos, or folders of them.")
    ],
    as_json: Annotated[
        bool, Option("--json", help="A JSON line for each picture, and each card in a video.")
    ] = False,
    outline: Annotated[
        Path | None,
        Option("--outline", metavar="DIR", help="Also write each picture here, barcode outlined."),
    ] = None,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Read the cards' barcodes in pictures and videos, as the camera would."""
    from table_controller.commissioning.decoding import decode_files

    if decode_files(files, settings_from(config, sets), as_json=as_json, outlines=outline):
        raise Exit(2)
