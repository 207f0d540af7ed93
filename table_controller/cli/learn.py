"""`learn`: a code table from one deck."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from table_controller.cli.options import (
    Config,
    DeviceName,
    Driver,
    Force,
    Port,
    Sets,
    settings_from,
)
from table_controller.errors import InputError
from table_controller.text import note


def learn(
    file: Annotated[
        Path, Argument(help="The CSV file to write. Default: standard output.", show_default=False)
    ] = Path("-"),
    port: Port = None,
    driver: Driver = None,
    device: DeviceName = None,
    force: Force = False,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Scan a deck once, as prompted, and get its code table.

    A known table is recognised after six cards. With no device, codes come from standard input.
    """
    from table_controller.codes.files import code_file_text
    from table_controller.commissioning.learn.prompting import learn_deck
    from table_controller.commissioning.saving import STANDARD_OUTPUT, check_can_save, save

    check_can_save(file, force)
    settings = settings_from(config, sets, port=port, driver=driver)
    if not settings.devices and sys.stdin.isatty():
        print("No device is set, so this reads the keyboard. Else give --port.", file=sys.stderr)
    lesson = learn_deck(settings, device)
    table = code_file_text(lesson.printed()).encode()
    try:
        save(file, table)
    except InputError as error:
        save(STANDARD_OUTPUT, table)
        raise InputError(f"{error}. The table is on standard output instead.") from None
    if name := lesson.known_table:
        advice = f'These are the {name} codes. Set cards.codes = "{name}".'
    elif file == STANDARD_OUTPUT:
        advice = "Save this table as a CSV file, and name that file in cards.codes."
    else:
        advice = f"Wrote {file}. Set cards.codes = '{file}', or give `init` that with --set."
    note(advice)
