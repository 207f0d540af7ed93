"""Seven-bit characters on a port that carries eight bits, where the parity bit is the eighth.

A pty is such a port, and so are a capture and a serial server that is set to 8N1.
"""

from functools import cache

SEVEN_BIT_FRAMINGS = ("7E1", "7O1", "7M1")


def with_parity(data: bytes, framing: str) -> bytes:
    """Sets the parity bit. A real 7-bit port drops it and adds its own."""
    return data.translate(_adding(framing[1])) if framing[0] == "7" else data


def without_parity(data: bytes, framing: str) -> bytes:
    """Strips the parity bit. A wrongly set one stays, which marks the byte as noise."""
    return data.translate(_removing(framing[1])) if framing[0] == "7" else data


@cache
def _adding(parity: str) -> bytes:
    def eighth_bit(char: int) -> int:
        odd = char.bit_count() % 2
        return {"E": odd, "O": 1 - odd, "S": 0}.get(parity, 1)  # with none, it is the stop bit

    return bytes(char | eighth_bit(char) << 7 for char in range(128)) * 2


@cache
def _removing(parity: str) -> bytes:
    return bytes.maketrans(_adding(parity)[:128], bytes(range(128)))
