"""The most that a table's clock can be ahead of our monotonic one, by asking the table.

Its states give only the least, and cannot show a delay that they all share. An answer was stamped
after our question left, so however slow either way is, the error can only close bets sooner.
"""

import secrets

ASK_SECONDS = 1.0
VALID_SECONDS = 5.0
QUESTION = "resend 999999999999 999999999999"  # needs no key, and is refused with the table's time


class RoundTrips:
    def __init__(self) -> None:
        self._asked_at: dict[str, float] = {}
        self._leads: dict[str, float] = {}

    def next_question(self, now: float) -> str | None:
        """Its id, if one is due."""
        if any(now - at < ASK_SECONDS for at in self._asked_at.values()):
            return None
        self._asked_at = {key: at for key, at in self._asked_at.items() if now - at < VALID_SECONDS}
        self._leads = {key: lead for key, lead in self._leads.items() if key in self._asked_at}
        self._asked_at[key := secrets.token_hex(8)] = now
        return key

    def answered(self, key: str, stamp: float) -> None:
        if key in self._asked_at:
            self._leads[key] = stamp - self._asked_at[key]

    def latest_time(self, now: float) -> float | None:
        """By the slowest recent answer, since the clock may have stepped between them."""
        leads = self._leads.items()
        recent = [lead for key, lead in leads if now - self._asked_at[key] < VALID_SECONDS]
        return now + max(recent) if recent else None
