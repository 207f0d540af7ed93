"""Barcode scanners: one that sends lines, one that speaks Zebra's SSI, and one that types."""

from drivers.keyboard.keys import ALT_GR, DOWN, EVENT, KEY, LEFT_SHIFT, SYNC, UP
from drivers.keyboard.layouts import KEYPAD_DIGITS, LAYOUTS
from simulators.devices.speaker import Scanner


class LineScanner(Scanner):
    """With `ack` it is a Honeywell in ACK/NAK mode."""

    def __init__(self, suffix: str = "\r\n", ack: bool = False, **options: str) -> None:
        super().__init__(**options)
        self._suffix = suffix
        self._ack = ack
        self._unacknowledged = b""

    def encode(self, text: str) -> bytes:
        self._unacknowledged = (text + self._suffix).encode()
        return self._unacknowledged

    def hear(self, data: bytes) -> bytes:
        if b"\x06" in data:
            self._unacknowledged = b""
        return self._unacknowledged if self._ack and b"\x15" in data else b""


class SsiScanner(Scanner):
    """Without `packets` it is fresh from the box, and sends bare text until told otherwise."""

    def __init__(self, packets: bool = True, **options: str) -> None:
        super().__init__(**options)
        self._packets = packets
        self._heard = b""
        self._scan = b""
        self._resends_left = 0

    def encode(self, text: str) -> bytes:
        if not self._packets:
            return text.encode()
        self._scan, self._resends_left = b"\x03" + text.encode(), 2  # 03 is Code 128
        return _packet(0xF3, data=self._scan)

    def hear(self, data: bytes) -> bytes:
        self._heard += data
        answer = b""
        while (heard := self._heard.lstrip(b"\0")) and len(heard) >= heard[0] + 2:
            command, self._heard = heard[1 : heard[0]], heard[heard[0] + 2 :]
            if command.startswith(b"\xd0"):
                self._resends_left = 0
            elif command.startswith(b"\xd1"):
                answer += self.unanswered()
            else:
                self._packets |= command == b"\xc6\x04\x00\xff\xee\x01"
                answer += _packet(0xD0)
        return answer

    def unanswered(self) -> bytes:
        if not self._resends_left:
            return b""
        self._resends_left -= 1
        return _packet(0xF3, status=1, data=self._scan)


def _packet(opcode: int, status: int = 0, data: bytes = b"") -> bytes:
    body = bytes([4 + len(data), opcode, 0, status]) + data
    return body + (0x10000 - sum(body)).to_bytes(2, "big")


class KeyboardScanner(Scanner):
    """Sends the events that Linux would report for its keys."""

    def __init__(self, layout: str = "us", **options: str) -> None:
        super().__init__(**options)
        keys = LAYOUTS[layout]
        levels = (((ALT_GR,), keys.alt_gr), ((LEFT_SHIFT,), keys.shifted), ((), keys.plain))
        self._chords = {
            char: (*modifier, code)
            for modifier, level in levels
            for code, char in reversed(level.items())
            if code not in KEYPAD_DIGITS
        }

    def encode(self, text: str) -> bytes:
        events = b""
        for char in text + "\r":
            chord = self._chords.get(char, self._chords["?"])
            for value, codes in ((DOWN, chord), (UP, chord[::-1])):
                for code in codes:
                    events += EVENT.pack(1, 0, KEY, code, value) + EVENT.pack(1, 0, SYNC, 0, 0)
        return events
