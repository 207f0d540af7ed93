"""Which driver and which code table fit the bytes that a device sent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from drivers.device import DeviceConfig
from drivers.keyboard.layouts import LAYOUTS
from drivers.parity import SEVEN_BIT_FRAMINGS, with_parity, without_parity
from drivers.parser import QUIET_SECONDS, Output
from drivers.readings import Key, NoRead, Notice, Report, Scan
from drivers.registry import PORT_DRIVERS, make_parser
from drivers.ssi import ACK, host_packet
from table_controller.codes.tables import NAMED, load_codes
from table_controller.commissioning.doctor.findings import Finding
from table_controller.contract.payloads import face_of, says_no_read
from table_controller.table.commands.vocabulary import parse_barcode

_USUAL_RATES = (9600, 4800, 19200, 38400, 57600, 115200)
_MAX_PREFIX_CHARS = 2
_MIN_PARITY_BYTES = 3
_SHOWN_CODES = 6


def guess(bursts: Sequence[bytes], config: DeviceConfig, codes: str) -> Iterator[Finding]:
    """`bursts` are the bytes, split at silences. `config` and `codes` are the current settings."""
    if framing := _seven_bit_framing(b"".join(bursts)):
        parity = {"E": "even parity", "O": "odd parity"}.get(framing[1], "mark or no parity")
        text = f"these are seven-bit characters with {parity}"
        yield Finding("PROBLEM", "line", text, f'Set framing = "{framing}" for this device.')
        bursts = [without_parity(burst, framing) for burst in bursts]
    if config.keys:
        yield from _name_keys(bursts, config)
        return
    driver = _driver(bursts, config)
    if driver is None:
        now = config.baud or PORT_DRIVERS[config.driver].usual_baud
        others = ", ".join(str(rate) for rate in _USUAL_RATES if rate != now)
        remedy = f"The device may not run at {now} baud. Set `baud` to one of {others}."
        if config.framing != "8N1":
            remedy += f' Or its framing may not be {config.framing}: try "8N1".'
        yield Finding("PROBLEM", "driver", "no driver understands these bytes", remedy)
        return
    remedy = "" if driver == config.driver else f'Set driver = "{driver}" for this device.'
    yield Finding("warning" if remedy else "ok", "driver", f"{driver} fits these bytes", remedy)
    if driver == "angel-eye":
        yield Finding("ok", "codes", "this shoe names its cards itself, and needs no code table")
        return
    config = replace(config, driver=driver)
    tables = {name: load_codes(name) for name in (codes, *NAMED)}
    payloads = _card_payloads(bursts, config)
    if driver == "keyboard" and not _fitting(payloads, tables):
        for layout in LAYOUTS:
            if _fitting(typed := _card_payloads(bursts, replace(config, layout=layout)), tables):
                text = f"the keys make sense as those of a {layout} keyboard"
                yield Finding("warning", "layout", text, f'Set layout = "{layout}".')
                payloads = typed
                break
    yield guess_code_table(payloads, codes)


def guess_code_table(payloads: Sequence[str], codes: str) -> Finding:
    """Finds the code table that fits the payloads. `codes` is the configured table."""
    if not payloads:
        return Finding("warning", "codes", "no card was read", "Scan a few cards.")
    tables = {name: load_codes(name) for name in (codes, *NAMED)}
    if name := _fitting(payloads, tables):
        seen = list(dict.fromkeys(payloads))[:_SHOWN_CODES]
        cards = ", ".join(f"{code} is {face_of(code, tables[name])}" for code in seen)
        remedy = "" if name == codes else f'If those were the cards, set cards.codes = "{name}".'
        return Finding("warning" if remedy else "ok", "codes", f"{name} fits: {cards}", remedy)
    if _fitting([payload.lstrip("0") for payload in payloads], {codes: tables[codes]}):
        remedy = "Format its code column as Text and enter the codes again, or run `learn`."
        return Finding("PROBLEM", "codes", f"{codes} has lost its leading zeros", remedy)
    for length in range(1, _MAX_PREFIX_CHARS + 1):
        if name := _fitting([payload[length:] for payload in payloads], tables):
            prefixes = " ".join(sorted({payload[:length] for payload in payloads}))
            remedy = "List each scanner's prefix and place in `prefixes`, or turn the prefix off."
            return Finding("warning", "codes", f"{name} fits, after a prefix: {prefixes}", remedy)
    best = max(tables, key=lambda name: sum(bool(face_of(code, tables[name])) for code in payloads))
    strangers = [code for code in payloads if not face_of(code, tables[best])]
    shown = " ".join(list(dict.fromkeys(strangers))[:_SHOWN_CODES])
    if len(strangers) * 2 < len(payloads):
        remedy = f'If those were no cards, set cards.codes = "{best}". Otherwise run `learn`.'
        return Finding("warning", "codes", f"{best} fits, but for {shown}", remedy)
    remedy = "Scan a deck once to make its table: table-controller learn codes.csv --port PORT"
    return Finding("warning", "codes", f"no known code table has {shown}", remedy)


def _seven_bit_framing(data: bytes) -> str | None:
    """Detects 7-bit text read as 8 bits, with parity in the top bit. Returns its framing."""
    data = data.strip(b"\0\xff")  # power-up noise
    for framing in SEVEN_BIT_FRAMINGS:
        plain = without_parity(data, framing)
        fitting = [
            (byte, char)
            for byte, char, due in zip(data, plain, with_parity(plain, framing), strict=True)
            if byte == due and _is_text(char)
        ]
        enough = len(fitting) >= max(_MIN_PARITY_BYTES, 0.9 * len(data))
        # Plain text with one byte of noise can fit a parity too.
        if enough and sum(byte != char for byte, char in fitting) >= max(1, 0.1 * len(data)):
            return framing
    return None


def _is_text(byte: int) -> bool:
    return 0x20 <= byte < 0x7F or byte in b"\r\n\t\x02\x03\x1b"


def _name_keys(bursts: Sequence[bytes], config: DeviceConfig) -> Iterator[Finding]:
    for output in dict.fromkeys(_outputs(bursts, config)):
        if isinstance(output, Key) and output.motion != "up":
            yield Finding("ok", "keys", f"{output.name} gives `{config.keys[output.name]}`")
        elif isinstance(output, Notice):
            yield Finding("warning", "keys", output.text)


def _driver(bursts: Sequence[bytes], config: DeviceConfig) -> str | None:
    """Guesses the driver. Checksummed formats go first, since they cannot match by chance."""

    def outputs(driver: str) -> list[Output]:
        return _outputs(bursts, DeviceConfig(driver))

    if any(isinstance(output, Report) for output in outputs("angel-eye")):
        return "angel-eye"
    if any(getattr(output, "data", None) == host_packet(ACK) for output in outputs("ssi")):
        return "ssi"
    if any(map(_is_from_bee_tek, outputs("bee-tek"))) and b"]<" in b"".join(bursts):
        return "bee-tek"
    data = b"".join(bursts)
    text_bytes = sum(map(_is_text, data))
    if config.driver == "keyboard" and _card_payloads(bursts, config):
        return "keyboard"
    if text_bytes and text_bytes >= 0.8 * len(data.replace(b"\0", b"")):
        # A Zebra sends bare text too, until the ssi driver turns its packets on.
        return "ssi" if config.driver == "ssi" else "serial"
    return None


def _is_from_bee_tek(output: Output) -> bool:
    return isinstance(output, Scan | NoRead) or (isinstance(output, Notice) and output.well_formed)


def _outputs(bursts: Sequence[bytes], config: DeviceConfig) -> list[Output]:
    parser, outputs = make_parser(config), []
    for burst in bursts:
        outputs += parser.feed(burst)
        if parser.patience_seconds == QUIET_SECONDS:
            outputs += parser.quiet()
    return outputs + parser.finish()


def _card_payloads(bursts: Sequence[bytes], config: DeviceConfig) -> list[str]:
    payloads = (output.payload for output in _outputs(bursts, config) if isinstance(output, Scan))
    return [
        payload for payload in payloads if not says_no_read(payload) and not parse_barcode(payload)
    ]


def _fitting(payloads: Sequence[str], tables: Mapping[str, Mapping[str, str]]) -> str | None:
    fits = (
        name for name, table in tables.items() if all(face_of(code, table) for code in payloads)
    )
    return next(fits, None) if payloads else None
