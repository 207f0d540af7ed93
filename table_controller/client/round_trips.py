"""Reads one table's clock, from its `state` documents and by asking it for the time.

A timestamp is always old when it arrives, so each source gives only a bound:

- A `state` was stamped before it arrived, so the clock is at least that far on.
- An answer was stamped after we asked, so the clock is at most that far on.

Betting goes by the upper bound, so that a delay in either direction can only close bets sooner.
The clock warning goes by `offset`, which moves only when a bound proves it wrong. A `state` that
looks old may just have been delayed, so it makes us ask, and the answer decides.

`now` is this PC's monotonic clock and `wall` its wall clock. A lead is a timestamp less `now`.
"""

import secrets

ASK_SECONDS = 1.0
VALID_SECONDS = 5.0
STEP_SECONDS = 0.05  # the bounds may cross by this much before it counts as a step of the clock
OLD_STATE_SECONDS = 0.5
QUESTION = "resend 999999999999 999999999999"  # needs no key, and is refused with the table's time


class RoundTrips:
    def __init__(self) -> None:
        self.offset: float | None = None  # how far its clock is ahead of our wall clock
        self.is_in_doubt = False  # a `state` looked old, and we have not asked since
        self._state_lead = float("inf")
        self._asked_at: dict[str, float] = {}  # by the request's id
        self._answer_leads: dict[str, float] = {}

    def on_state(self, stamp: float, now: float, wall: float) -> None:
        self._state_lead, at_least = stamp - now, stamp - wall
        self.is_in_doubt = at_least < (self.offset or 0) - OLD_STATE_SECONDS
        if not self.is_in_doubt:
            self.offset = at_least if self.offset is None else max(self.offset, at_least)

    def next_question(self, now: float) -> str | None:
        """Returns the id of the next time request, or None if it is too soon to send one."""
        if any(now - at < ASK_SECONDS for at in self._asked_at.values()):
            return None
        asked = {key: at for key, at in self._asked_at.items() if now - at < VALID_SECONDS}
        self._answer_leads = {key: lead for key, lead in self._answer_leads.items() if key in asked}
        asked[key := secrets.token_hex(8)] = now
        self._asked_at, self.is_in_doubt = asked, False
        return key

    def on_answer(self, key: str, stamp: float, now: float, wall: float) -> None:
        if key in self._asked_at:
            self._answer_leads[key] = lead = stamp - self._asked_at[key]
            self.offset = min(self.offset or 0.0, now + lead - wall)

    def forget_answers(self) -> None:
        self._asked_at, self._answer_leads = {}, {}

    def latest_time(self, now: float) -> float | None:
        """The latest that its clock can say, in seconds since 1970, or None if that is unknown."""
        leads = self._answer_leads.items()
        recent = [lead for key, lead in leads if now - self._asked_at[key] < VALID_SECONDS]
        # The largest is the safest, since the clock may have stepped between the answers.
        # A `state` that is ahead of them all shows that it has stepped forward since.
        is_sure = recent and self._state_lead < max(recent) + STEP_SECONDS
        return now + max(recent) if is_sure else None
