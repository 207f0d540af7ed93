"""Stands in for a journal when a log voids a round of an earlier shoe."""

from msgspec import structs

from table_controller.contract.inputs import Command
from table_controller.table.machine import Table
from table_controller.table.state import Shoe


class Record:
    def __init__(self) -> None:
        self._standing: dict[int, int] = {}  # shoe -> bitmask of rounds with unvoided results
        self.shoe: Shoe | None = None

    def follow(self, shoe: Shoe) -> None:
        """Call when the table starts a new shoe."""
        if past := self.shoe:
            rounds = (played.round for played in past.results if not played.voided)
            self._standing[past.number] = sum(1 << number for number in rounds)
        self.shoe = shoe

    def vouch(self, void: Command, table: Table) -> Command:
        shoe, number = table.named_round(void.argument.partition(" ")[0]) or (0, 0)
        standing = self._standing.get(shoe, 0)
        # An exported void carries its own `on_record`; a typed one is looked up here.
        typed = void == Command("void", void.argument)
        if not (standing >> number & 1 and (typed or void.on_record)):
            return void
        self._standing[shoe] ^= 1 << number
        return structs.replace(void, on_record=True)
