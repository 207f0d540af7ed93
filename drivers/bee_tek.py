"""Driver `bee-tek`: an electronic shoe that names each card as `[mode]<body>`, with no checksum."""

import re

from drivers.device import DeviceConfig
from drivers.parser import MAX_PAYLOAD_CHARS, Output, Parser
from drivers.readings import NoRead, Notice, Scan

_UNFINISHED_SECONDS = 1.0
_MESSAGE = re.compile(r"\[([ -~]*?)\]\s*<([ -~]*)>")
_CARD = re.compile(r"card: *(10|[A2-9TJQK])([SHDC])", re.IGNORECASE)
_CARD_NAME = re.compile(r"(10|[A2-9TJQK])[SHDC]\b", re.IGNORECASE)
# Matches the remains of a corrupted card message.
_CARD_REMAINS = re.compile(r"(?i:card:|<card|\[game|game\]|burn)|(10|[A2-9TJQK])[SHDC]>")


class BeeTekParser(Parser):
    def __init__(self, config: DeviceConfig) -> None:
        self._position = config.position
        self._burn_position = config.position if config.deals_in_burn_mode else "burn"
        self._text = ""

    def feed(self, data: bytes) -> list[Output]:
        outputs: list[Output] = []
        for char in data.decode("latin-1"):
            if char == "[" or len(self._text) >= MAX_PAYLOAD_CHARS:
                outputs += self.quiet()
            if self._text or char > " ":  # the terminator is unknown: any control will do
                self._text += char
            if char == ">":
                outputs += self.quiet()
        return outputs

    @property
    def patience_seconds(self) -> float | None:
        return _UNFINISHED_SECONDS if self._text else None

    def quiet(self) -> list[Output]:
        text, self._text = self._text, ""
        if message := _MESSAGE.fullmatch(text):
            return [self._reading(message[1].strip(), message[2].strip())]
        if _CARD_REMAINS.search(text):
            return [NoRead(once=True)]
        return [Notice("line noise")] if text else []

    def _reading(self, mode: str, body: str) -> Output:
        words = body.lower()
        burning = "burn" in mode.lower()
        if (card := _CARD.fullmatch(body)) and (burning or mode.lower().startswith("game")):
            name = (card[1].replace("10", "T") + card[2]).upper()
            return Scan(name, self._burn_position if burning else self._position, once=True)
        if words == "game" or "not read" in words or words.startswith(("card", "alarm:e3")):
            return NoRead(once=True)
        if len(body) <= len("Card:10S") and _CARD_NAME.search(body[3:]) and words[0] != "w":
            return NoRead(once=True)  # the word "Card" was corrupted
        masked = _CARD_NAME.sub("**", f"[{mode}]<{body}>")[:100]
        return Notice(f"the shoe says {masked}", well_formed=True)
