"""`labels`: barcodes to print."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from table_controller.cli.options import Config, Force, Sets, settings_from
from table_controller.errors import InputError
from table_controller.text import note


class Paper(StrEnum):
    a4 = "a4"
    letter = "letter"


def labels(
    file: Annotated[Path, Argument(help="The PDF to write.")] = Path("labels.pdf"),
    paper: Annotated[Paper, Option(help="The paper in the printer.")] = Paper.a4,
    badges: Annotated[
        list[str] | None,
        Option("--badge", metavar="ID", help="Add a badge that signs this dealer on. Repeatable."),
    ] = None,
    force: Force = False,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Make printable sheets: a test deck, the cutting card and the dealer's command barcodes.

    The cards carry the codes of cards.codes, in Code 128 or the symbology of the table's camera.
    """
    from table_controller.codes.tables import printed_codes
    from table_controller.commissioning.labels import sheets_pdf
    from table_controller.commissioning.saving import STANDARD_OUTPUT, check_can_save, save

    if file != STANDARD_OUTPUT and file.suffix.lower() != ".pdf":
        raise InputError(f"{file}: the sheets are one PDF file, so end its name with .pdf")
    check_can_save(file, force)
    settings = settings_from(config, sets)
    cameras = (device for device in settings.devices.values() if device.driver == "camera")
    symbology = next((camera.symbology for camera in cameras), "code128")
    save(file, sheets_pdf(printed_codes(settings.cards.codes), symbology, badges or [], paper))
    if file != STANDARD_OUTPUT:
        advice = f'Wrote {file}. Print it at 100% ("actual size"), not fitted to the page.'
        note(advice)
