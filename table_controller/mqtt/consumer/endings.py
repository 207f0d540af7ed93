"""Lets each round end once: by a result or a cancellation, and a result by one void."""

from typing import Any

ROUNDS_REMEMBERED = 256  # of each table
_ENDINGS = ("round.result", "round.cancelled", "round.voided")


class Endings:
    def __init__(self) -> None:
        self._ended: dict[str, str] = {}

    def why_not(self, event: dict[str, Any]) -> str | None:
        """Notes the event, unless it would end its round a second time."""
        kind, round_id = event["type"], event["data"].get("round_id")
        if not isinstance(round_id, str):
            return None
        if kind == "round.opened" and event["stream"] == "replay":
            self._ended.pop(round_id, None)  # every replay uses the same ids
        if kind not in _ENDINGS:
            return None
        earlier = self._ended.get(round_id)
        if earlier and (earlier, kind) != ("round.result", "round.voided"):
            return (
                f"{kind} of {round_id[:200]} is left out, since that round has had its {earlier}. "
                "Has the table's journal been put back from a copy, or its PC replaced?"
            )
        self._ended[round_id[:200]] = kind
        if len(self._ended) > ROUNDS_REMEMBERED:
            del self._ended[next(iter(self._ended))]
        return None
