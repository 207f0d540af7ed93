"""Electronic shoes. They read only cards, and ignore command barcodes."""

from functools import reduce
from operator import xor

from simulators.actions import Action, EndHand, LineNoise, ShowCard
from simulators.devices.speaker import Speaker

_PLACES = {"player": 0x80, "banker": 0x90, "burn_shown": 0xC0, "burn": 0xD0}
_WINNERS = {"player": 0x90, "tie": 0xA0, "banker": 0xC0}
_UNREADABLE, _OVERDRAW, _WITHHELD = 0x81, 0x82, 0x80


class AngelEyeShoe(Speaker):
    """With `withhold` it keeps the cards' values until the hand is over."""

    def __init__(self, withhold: bool = True) -> None:
        self._withhold = withhold
        self._number = 0
        self._undisclosed: list[tuple[int, int]] = []
        self._in_error = False

    def say(self, action: Action) -> bytes:
        if isinstance(action, LineNoise):
            return action.data
        if isinstance(action, ShowCard):
            return self._clear_error() + self._draw(action)
        if isinstance(action, EndHand):
            return self._clear_error() + self._end_hand(action)
        return b""

    def _draw(self, shown: ShowCard) -> bytes:
        if shown.card == "CUT":
            return self._frame("C")
        if shown.worn:
            self._in_error = True
            return self._frame("E", _UNREADABLE)
        rank, suit = shown.card[0], shown.card[1]
        value = 0x80 | ("DCSH".index(suit) + 1) << 4 | "A23456789TJQK".index(rank) + 1
        if shown.place not in _PLACES:
            frames = (("E", _OVERDRAW), ("d", 0xA0, _WITHHELD), ("e", _OVERDRAW))
            return b"".join(self._frame(*frame) for frame in frames)
        place = _PLACES[shown.place] | (0 if shown.place == "burn_shown" else shown.position)
        if (shown.place, shown.position) == ("player", 1):
            self._undisclosed.clear()  # the last hand may never have been finished
        if self._withhold and shown.place in ("player", "banker"):
            self._undisclosed.append((place, value))
            value = _WITHHELD
        return self._frame("D", place, value)

    def _end_hand(self, end: EndHand) -> bytes:
        disclosed = b"".join(self._frame("I", *card) for card in self._undisclosed)
        self._undisclosed.clear()
        result = _WINNERS[end.winner] | end.player_pair | end.banker_pair << 1
        return disclosed + self._frame("G", result) + self._frame("P")

    def _clear_error(self) -> bytes:
        was_in_error, self._in_error = self._in_error, False
        return self._frame("e", _UNREADABLE) if was_in_error else b""

    def _frame(self, kind: str, *payload: int) -> bytes:
        self._number = self._number % 9 + 1
        body = f"{self._number}{kind}".encode() + bytes(payload) + b"\x03"
        return b"\x05%b%02X" % (body, reduce(xor, body)) * 3


class BeeTekShoe(Speaker):
    def say(self, action: Action) -> bytes:
        if isinstance(action, LineNoise):
            return action.data
        # Nobody has published what this shoe says of the cutting card.
        if not isinstance(action, ShowCard) or action.card == "CUT":
            return b""
        if action.worn:
            return b"[GameAlarm]<Alarm:E3 Card Not Read>\r\n"
        mode = "Manual Burn Cards" if action.place in ("burn_shown", "burn") else "Game"
        return f"[{mode}]<Card:{action.card}>\r\n".encode()
