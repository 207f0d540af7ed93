"""Where the scans of a set of cards come from: a log, or a reader."""

import time
from contextlib import suppress
from pathlib import Path

from drivers.readings import Connected, Disconnected
from drivers.registry import reads_standard_input
from table_controller.commissioning.check_cards.count import CardCount
from table_controller.commissioning.readers import choose, device_configs, reading_from
from table_controller.contract.inputs import Scan
from table_controller.errors import InputError
from table_controller.scanlog.device_inputs import input_of
from table_controller.scanlog.files import read_lines
from table_controller.scanlog.lines import BadLine, Directive, parse_line
from table_controller.settings.configure import configure
from table_controller.settings.loading import Layers, anchored, parse_pair
from table_controller.settings.model import Settings
from table_controller.table.commands.vocabulary import BARCODES, parse_barcode
from table_controller.text import note

QUIET_SECONDS = 3  # wait after a full count, in case of an extra card


def count_log(log: Path, layers: Layers) -> CardCount:
    count = CardCount(configure(layers.settings()))
    for number, line in enumerate(read_lines(log), 1):
        try:
            time_ms, contents = parse_line(line, count.setup.codes)
        except BadLine as error:
            raise InputError(f"{log}:{number}: {error}") from None
        for told in contents:
            if isinstance(told, Scan):
                count.add(told, time_ms)
            elif isinstance(told, Directive) and told.name == "set":
                layers.log |= anchored(parse_pair(told.text, f"{log}:{number}"), log.parent)
                count.setup = configure(layers.settings())
    return count


def count_scans(settings: Settings, device: str | None) -> CardCount:
    count = CardCount(configure(settings))
    configs = device_configs(settings, (*count.setup.codes, *BARCODES))
    name = choose(configs, device)
    if settings.devices[name].kind.runs_hand or settings.devices[name].kind.watches_felt:
        raise InputError(f"a {configs[name].driver} reads only hands: check cards on a scanner")
    begin = f"Scan all {count.wanted} cards. Ctrl-C or CMD-CONFIRM ends the count early."
    connected = False
    with suppress(KeyboardInterrupt), reading_from({name: configs[name]}) as inbox:
        while True:
            is_full = count.faces.total() >= count.wanted
            if (arrival := inbox.next(QUIET_SECONDS if is_full else float("inf"))) is None:
                break
            reading, told = arrival[1], input_of(arrival[1], name)
            if isinstance(reading, Connected):
                note("It is back. Go on after the last card counted." if connected else begin)
                connected = True
            elif isinstance(reading, Disconnected):
                if not connected:
                    raise InputError(f"devices.{name}: {reading.reason}. Try `doctor`")
                if reads_standard_input(configs[name]):
                    break
                note(f"{reading.reason}. Scan nothing until it is back.")
            elif isinstance(told, Scan):
                if parse_barcode(told.payload) == ("confirm", ""):
                    break
                if said := count.add(told, round(time.monotonic() * 1000)):
                    note(f"{count.faces.total():>4} of {count.wanted}  {said}")
    return count
