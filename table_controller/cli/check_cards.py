"""`check-cards`: counts a set of cards before it goes into play."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from table_controller.cli.options import Config, DeviceName, Driver, Port, Sets


def check_cards(
    log: Annotated[
        Path | None,
        Argument(help="A scan log of the cards. Default: scan them now.", show_default=False),
    ] = None,
    port: Port = None,
    driver: Driver = None,
    device: DeviceName = None,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Scan every card of a set, and learn which are missing, extra, foreign or slow to read.

    Exits 1 if the set is not whole.
    """
    from table_controller.commissioning.check_cards.sources import count_log, count_scans
    from table_controller.settings.loading import Layers
    from table_controller.text import printable

    layers = Layers.read(config, sets, port=port, driver=driver)
    count = count_log(log, layers) if log else count_scans(layers.settings(), device)
    faults = [*count.faults()]
    verdict = "The set must not go into play." if faults else "The set is whole."
    for line in (
        *faults,
        *count.remarks(),
        f"{count.faces.total()} of {count.wanted} cards. {verdict}",
    ):
        print(printable(line))
    if faults:
        raise Exit(1)
