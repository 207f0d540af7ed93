"""Lets each round end once: by a result or a cancellation, and a result by one void."""

from typing import Any, TypeVar

from table_controller.client.ordering import REPLAY_STREAM
from table_controller.words import Phrase, phrase

ROUNDS_REMEMBERED = 256  # of each table
MAX_ID_LENGTH = 200
_ENDINGS = ("round.result", "round.cancelled", "round.voided")

Fact = TypeVar("Fact")


class Endings:
    def __init__(self) -> None:
        self._ended: dict[str, str] = {}

    def why_not(self, event: dict[str, Any]) -> Phrase | None:
        """Records the event, or returns why it is dropped if it ends its round a second time."""
        kind, round_id = event["type"], event["data"].get("round_id")
        if not isinstance(round_id, str) or len(round_id) > MAX_ID_LENGTH:
            return None
        if kind == "round.opened" and event["stream"] == REPLAY_STREAM:
            self._ended.pop(round_id, None)  # every replay uses the same ids
        if kind not in _ENDINGS:
            return None
        earlier = self._ended.get(round_id)
        if earlier and (earlier, kind) != ("round.result", "round.voided"):
            return phrase("problem.second_ending", type=kind, round_id=round_id, earlier=earlier)
        remember(self._ended, round_id, kind)
        return None


def remember(by_round: dict[str, Fact], round_id: str, fact: Fact) -> None:
    """Stores a fact about a round, and evicts the oldest round when the cache is full."""
    by_round[round_id] = fact
    if len(by_round) > ROUNDS_REMEMBERED:
        del by_round[next(iter(by_round))]
