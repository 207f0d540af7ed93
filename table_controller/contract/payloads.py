"""What a scan's payload and its position stand for."""

import re
from collections.abc import Mapping

FAILED_READS = ("NR", "NOREAD")  # scanners' own words for one
_POSITION = re.compile(r"(p|player|b|banker)[ _-]?([123])?")


def standard_position(text: str) -> str:
    """The standard spelling of a place: P1 and "Player 1" are "player-1"."""
    words = text.strip().lower()
    if words == "burn":
        return words
    match = _POSITION.fullmatch(words)
    if match is None:
        raise ValueError(
            "a position is player-1 to player-3, banker-1 to banker-3, player, banker or burn"
        )
    hand = "player" if words[0] == "p" else "banker"
    return f"{hand}-{match[2]}" if match[2] else hand


def face_of(payload: str, codes: Mapping[str, str]) -> str | None:
    """A card or CUT. The exact spelling comes first, since case matters in some code tables."""
    return codes.get(payload) or codes.get(payload.upper())


def says_no_read(payload: str) -> bool:
    """Whether it is a scanner's own word for a failed read."""
    return payload.upper() in FAILED_READS
