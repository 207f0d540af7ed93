"""Detects readings that were delayed on their way from the device. No I/O and no clock."""

from drivers.parser import QUIET_SECONDS

MAX_GAP_SECONDS = QUIET_SECONDS + 0.25  # between two reads, one of which waits for data
BURST_SECONDS = 0.03  # no hand scans two cards so quickly


class Delays:
    """A frozen process shows as a gap between reads, and a stalled network only as a burst."""

    def __init__(self, now: float, over_network: bool = False) -> None:
        self._over_network = over_network
        self._read_at = self._heard_at = self._heard_before_burst = now
        self._backlog_since: float | None = None  # until a read finds the port empty
        self._data_since: float | None = None  # delay start for the latest data
        self._codes_in_burst = 0

    def note_read(self, now: float, got_data: bool) -> bool:
        """Returns False if the gap since the last read was too long."""
        watched = not self._note_gap(now)
        self._read_at = now
        if got_data:
            self._data_since = self._backlog_since
            if now - self._heard_at > BURST_SECONDS:
                self._heard_before_burst, self._codes_in_burst = self._heard_at, 0
            self._heard_at = now
        elif watched:
            self._backlog_since = None
        return watched

    def note_codes(self, count: int) -> None:
        self._codes_in_burst += count

    def seconds_late(self, now: float) -> float | None:
        """Returns the most that the latest data may have been delayed, or None if it was not."""
        self._note_gap(now)
        in_burst = self._over_network and self._codes_in_burst > 1
        moments = (self._data_since, self._heard_before_burst if in_burst else None)
        return max((now - since for since in moments if since is not None), default=None)

    def _note_gap(self, now: float) -> bool:
        is_gap = now - self._read_at > MAX_GAP_SECONDS
        if is_gap and self._backlog_since is None:
            self._backlog_since = self._read_at
        if is_gap and self._data_since is None:
            self._data_since = self._read_at
        return is_gap
