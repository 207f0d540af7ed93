"""Driver `angel-eye`: an electronic shoe that runs the hand itself. We only listen.

A frame is `05 seq type payload 03 BCC`, and comes three times.
"""

import re
from functools import reduce
from operator import xor
from typing import Literal

from drivers.device import DeviceConfig
from drivers.parser import Output, Parser
from drivers.readings import Notice, Report, ReportKind

COPIES = 3
ERRORS = {
    1: "a card could not be read",
    2: "a card too many was drawn",
    3: "a button was pressed out of turn",
    4: "a card was pushed back",
    5: "a card was pushed back",
    6: "a card has the wrong deck code",
    7: "a draw timed out",
}

_ENQ = 0x05
_FRAME = re.compile(rb"\x05(([0-9])([!-~])([^\x03]*)\x03)([0-9A-F]{2})")
_MAX_FRAME_BYTES = 64
# Sequence numbers wrap, so nine lost frames leave no gap. This much noise could hide nine.
_NOISE_THAT_HIDES_A_LAP = 9 * COPIES * 6
_OVERDRAW = 2
_WITHHELD = 0x80
_RANKS = dict(enumerate("A23456789TJQK", 1))
_SUITS = dict(enumerate("DCSH", 1))
_HANDS: dict[int, Literal["player", "banker"]] = {0: "player", 1: "banker"}
_BURN, _FIRST_CARD, _COUNTED_BURN = 2, 4, 5
_WINNERS: dict[int, Literal["player", "banker", "tie"]] = {
    1: "player",
    2: "tie",
    4: "banker",
    5: "banker",  # on a six
}
_FORCED_END = 7
_PLAIN: dict[str, ReportKind] = {"S": "started", "P": "standby", "C": "cut"}
_IN_HAND: dict[str, ReportKind] = {"D": "draw", "R": "reuse", "I": "disclose"}
_NOTICES = {"L": "the shoe's key lock changed", "M": "a preset of the shoe changed"}


class AngelEyeParser(Parser):
    """Remembers the last frame through a reconnect, so that frames lost meanwhile are noticed."""

    def __init__(self, config: DeviceConfig) -> None:
        self._frame = bytearray()
        self._noise_bytes = 0
        self._last: bytes | None = None
        self._copies = 0
        self._wraps_to_zero = False

    def feed(self, data: bytes) -> list[Output]:
        outputs: list[Output] = []
        for byte in data:
            if byte == _ENQ or len(self._frame) >= _MAX_FRAME_BYTES:
                self._noise_bytes += len(self._frame)
                self._frame.clear()
            self._frame.append(byte)
            match = _FRAME.fullmatch(bytes(self._frame))
            if match and reduce(xor, match[1]) == int(match[5], 16):
                self._frame.clear()
                outputs += self._take(match[0], int(match[2]), match[3].decode(), match[4])
        return outputs

    @property
    def patience_seconds(self) -> float | None:
        return None  # a frame ends itself

    def quiet(self) -> list[Output]:
        return []

    def finish(self) -> list[Output]:
        unread = self._noise_bytes + len(self._frame)
        self._frame.clear()
        self._noise_bytes = 0
        return [Notice(f"{unread} bytes were not a frame")] if unread else []

    def _take(self, frame: bytes, number: int, kind: str, payload: bytes) -> list[Output]:
        noise_bytes, self._noise_bytes = self._noise_bytes, 0
        outputs: list[Output] = []
        if noise_bytes:
            outputs.append(Notice(f"{noise_bytes} bytes were not a frame"))
        may_hide_frames = noise_bytes >= _NOISE_THAT_HIDES_A_LAP
        # A fourth copy is a new frame after the numbers wrapped, unless the shoe is starting.
        if frame == self._last and (kind == "S" or (self._copies < COPIES and not may_hide_frames)):
            self._copies += 1
            return outputs
        if kind != "S" and self._last and (may_hide_frames or not self._follows(number)):
            outputs.append(Report("lost_frame", text="a message from the shoe was lost"))
        self._last, self._copies = frame, 1
        try:
            return [*outputs, _reading(kind, payload)]
        except (KeyError, ValueError):
            return [*outputs, Report("lost_frame", text="a message from the shoe made no sense")]

    def _follows(self, number: int) -> bool:
        assert self._last is not None
        last = int(self._last[1:2])
        if last != 9:
            return number == last + 1
        # Sources differ on whether 0 or 1 follows 9. Once a shoe has used 0, expect 0.
        self._wraps_to_zero |= number == 0
        return number == (0 if self._wraps_to_zero else 1)


def _reading(kind: str, payload: bytes) -> Output:
    """Raises KeyError or ValueError if the payload does not fit its type."""
    if kind in _PLAIN:
        return Report(_PLAIN[kind])
    if kind in _IN_HAND:
        place, value = payload
        return _card_report(kind, place >> 4 & 7, place & 15, _card(value))
    if kind in "di":
        _, value = payload
        return Report("extra", card=_card(value))
    if kind == "G":
        (result,) = payload
        if result >> 4 & 7 == _FORCED_END:
            return Report("forced_end")
        winner = _WINNERS[result >> 4 & 7]
        return Report(
            "result", winner=winner, player_pair=bool(result & 1), banker_pair=bool(result & 2)
        )
    if kind in "Ee":
        (error,) = payload
        code = error & 0x3F
        if kind == "e":
            return Report("cleared", code=code)
        text = ERRORS.get(code, f"error {code}")
        return Report("overdraw" if code == _OVERDRAW else "error", code=code, text=text)
    return Notice(_NOTICES.get(kind, f"the shoe sent a message of unknown type {kind}"))


def _card_report(kind: str, place: int, number: int, card: str | None) -> Output:
    if kind == "I" and (card is None or place in (_BURN, _FIRST_CARD, _COUNTED_BURN)):
        return Notice("the shoe disclosed no card of the hand")
    if place == _FIRST_CARD:
        return Report("burn_shown", card=card)
    if place in (_BURN, _COUNTED_BURN):
        # A face-down card is never published, so its value goes no further than this.
        return Report("burn", position=number if place == _COUNTED_BURN else None)
    if not 1 <= number <= 3:
        raise ValueError("a hand has three places")
    return Report(_IN_HAND[kind], hand=_HANDS[place], position=number, card=card)


def _card(value: int) -> str | None:
    return None if value == _WITHHELD else _RANKS[value & 15] + _SUITS[(value >> 4) - 8]
