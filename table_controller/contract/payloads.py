"""What a scan's payload stands for."""

from collections.abc import Mapping

FAILED_READS = ("NR", "NOREAD")  # scanners' own words for one


def face_of(payload: str, codes: Mapping[str, str]) -> str | None:
    """A card or CUT. The exact spelling comes first, since case matters in some code tables."""
    return codes.get(payload) or codes.get(payload.upper())


def says_no_read(payload: str) -> bool:
    """Whether it is a scanner's own word for a failed read."""
    return payload.upper() in FAILED_READS
