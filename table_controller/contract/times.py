"""The table counts milliseconds since 1970; everyone else reads ISO 8601 in UTC."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_SECONDS = [f":{second:02}" for second in range(60)]
_THOUSANDTHS = [f".{ms:03}Z" for ms in range(1000)]


def format_time(ms: int) -> str:
    return _format_minute(ms // 60_000) + _SECONDS[ms // 1000 % 60] + _THOUSANDTHS[ms % 1000]


def parse_time(text: str) -> int:
    """A time without a zone is UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text.upper())
    if not 1970 <= moment.year < 9000:
        raise ValueError("the year is out of range")
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND


@lru_cache(maxsize=8)
def _format_minute(minute: int) -> str:
    return (_EPOCH + timedelta(minutes=minute)).isoformat()[:16]
