"""Answers the riskiest question of a game server: can this bet be taken now?"""

import time
from typing import Any

from table_controller.contract.times import parse_time
from table_controller.mqtt.consumer.consumer import Consumer
from table_controller.mqtt.topics import check_table_id
from table_controller.stakes import StakeError, Stakes, check_banker_maximum, check_stakes

LATE_BEAT_SECONDS = 0.5


class BettingWindow:
    """One table's betting, as a running `Consumer` hears it. Whatever is unknown counts as closed.

    It goes by what has arrived, however far behind the consumer's reader is, and by this PC's
    monotonic clock, however wrong either wall clock is. Any thread may ask.
    """

    def __init__(self, consumer: Consumer, table: str, *, margin_seconds: float = 0.25) -> None:
        """`margin_seconds` is the longest that the network is trusted to delay every message."""
        self._consumer, self._table = consumer, check_table_id(table)
        self._margin = margin_seconds

    def check(self, stakes: Stakes) -> str:
        """Returns the round's id if all one person's stakes can be taken. Raises StakeError."""
        state, _ = self._open_round()
        check_stakes(stakes, state)
        check_banker_maximum(stakes, state)
        return str(state["round_id"])

    @property
    def seconds_left(self) -> float:
        """0 whenever no bet can be taken."""
        try:
            return self._open_round()[1]
        except StakeError:
            return 0

    def _open_round(self) -> tuple[dict[str, Any], float]:
        with self._consumer._presence_of(self._table) as presence:
            now = time.monotonic()
            if not (presence and presence.state and presence.state_at):
                raise StakeError("the table has not been heard")
            state, status, beat = presence.state, presence.said or {}, presence.heartbeat_seconds
            is_silent = beat and now - presence.state_at > beat + LATE_BEAT_SECONDS
            table_time, (stream, stopped) = presence.table_time(now), presence.stopped_at
        if is_silent or table_time is None or status.get("status") != "online":
            raise StakeError("the table has been lost")
        if status.get("fault") or state.get("incident"):
            raise StakeError("the table is paused")
        is_outdated = stream == state["stream"] and stopped > int(state["sequence"])
        if is_outdated or state.get("phase") not in ("betting", "last_bets"):
            raise StakeError("bets are closed")
        if not state.get("closes_at"):
            raise StakeError("this round has no betting clock, so no bet is sure to be in time")
        left = parse_time(state["closes_at"]) / 1000 - table_time - self._margin
        if left <= 0:
            raise StakeError("bets are closed")
        return state, left
