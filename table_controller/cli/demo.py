"""`demo`: a simulated studio on this PC."""

from typing import Annotated

from typer import Option

from table_controller.cli.options import Config, Driver, Faults, Sets
from table_controller.errors import InputError

MAX_TABLES = 24
SPEEDS = (0.1, 1000)


def demo(
    rounds: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Stop after N results, all tables counted together."),
    ] = None,
    speed: Annotated[
        float, Option(metavar="X", help="Run the clock X times faster, up to 1000.")
    ] = 1.0,
    seed: Annotated[
        int | None, Option(metavar="N", help="The same seed gives the same cards. Default: any.")
    ] = None,
    tables: Annotated[
        int | None,
        Option(min=1, max=MAX_TABLES, metavar="N", help="Default: 4, or 1 with --rounds."),
    ] = None,
    faults: Faults = False,
    driver: Driver = None,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Run a simulated studio on this PC, with nothing to set up. Ctrl-C stops it.

    Simulated devices talk to the real drivers over real ports, and what you see here has come
    through an MQTT broker. Open the address that it prints for the screens.
    """
    if not SPEEDS[0] <= speed <= SPEEDS[1]:
        raise InputError(f"--speed is from {SPEEDS[0]} to {SPEEDS[1]}")

    from table_controller.settings.loading import Layers
    from table_controller.simulation.demo import run_demo
    from table_controller.simulation.studio import Plan

    layers = Layers.read(config, sets, driver=driver)
    run_demo(layers, Plan.of(rounds, speed, seed, tables, faults))
