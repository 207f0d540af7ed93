"""Makes the journal that is kept for each format: python -m tests.support.kept_journal

Once a format is released, its kept journal is never made again: later releases must open it.
"""

import shutil
import tempfile
from pathlib import Path

from table_controller.journal.database import FILE_NAME, FORMAT
from tests.support.journal import PLAYER_NATURAL, Dealer


def make(target):
    """A whole shoe; then a voided result, a standing one, and a round held in mid-hand."""
    with tempfile.TemporaryDirectory() as folder:
        with Dealer(Path(folder), "bets.tie.pays=9") as dealer:
            dealer.command("dealer anna")
            dealer.deal_shoe(rounds=2)
            dealer.command("shoe")
            dealer.deal(*PLAYER_NATURAL)
            dealer.command("void 1")
            dealer.deal(*PLAYER_NATURAL)
            dealer.deal("8S", "8H")
            dealer.command("enter KD")
            dealer.command("defective")
            dealer.deliver_all()
        target.mkdir(exist_ok=True)
        shutil.copy(Path(folder, FILE_NAME), target)


if __name__ == "__main__":
    make(Path(__file__).parents[1] / "journal" / f"format_{FORMAT}")
