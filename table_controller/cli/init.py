"""`init`: a settings file to start from."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from table_controller.cli.options import Broker, Config, Driver, Force, Port, Sets
from table_controller.text import note


def init(
    file: Annotated[
        Path | None, Argument(help="Default: table.toml. `-` is standard output.")
    ] = None,
    port: Port = None,
    driver: Driver = None,
    broker: Broker = None,
    force: Force = False,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Write a settings file that lists and explains every setting.

    What you give with --port, --driver, --broker, --set or --config is filled in.
    """
    from table_controller.commissioning.saving import STANDARD_OUTPUT, check_can_save, save
    from table_controller.commissioning.settings_file import settings_text
    from table_controller.settings.loading import Layers, includes_of

    if file is None and config and not config.exists():
        file, config = config, None  # the file that the other commands will be given
    file = file or config or Path("table.toml")
    check_can_save(file, force)
    layers = Layers.read(config, sets, broker=broker, port=port, driver=driver)
    text = settings_text(layers, includes_of(config) if config else [], file.parent)
    save(file, text.encode(errors="replace"))
    if file != STANDARD_OUTPUT:
        first = "" if layers.settings().devices else "set your scanner's port in it, and run "
        next_step = f"{first}table-controller doctor --config {shlex.quote(str(file))}"
        note(f"Wrote {file}. Next: {next_step}")
