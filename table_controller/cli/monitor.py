"""`monitor`: follows tables in the terminal."""

import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

from table_controller.cli.options import Broker, Config, Sets, settings_from


def monitor(
    broker: Broker = None,
    tables: Annotated[
        list[str] | None,
        Option("--table", metavar="ID", help="Only this table, card by card. Repeatable."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print each event as a line of JSON.")] = False,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Follow every table on a broker: each event once, and in order. Ctrl-C stops it."""
    import signal

    from table_controller.mqtt.consumer.consumer import consumer_for
    from table_controller.mqtt.consumer.monitoring import Monitor

    settings = settings_from(config, sets, broker=broker)
    detail = len(tables or ()) == 1
    screen = Monitor(sys.stdout, sys.stderr, settings.mqtt.prefix, as_json=as_json, detail=detail)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), consumer_for(settings, tables=tables) as consumer:
        screen.follow(consumer)
