import io
import json

from table_controller.runtime.output import waiting_for
from table_controller.terminal import EventPrinter
from tests.support.screens import PLAYER_WINS, BareTable


def test_the_console_tells_of_notes_rescans_sets_and_cards_that_are_growing_old():
    table = BareTable(
        {"cards.sets": '["red", "blue"]', "cards.idle_hours": 0, "rounds.confirm": "call"}
    )
    printer = EventPrinter(out := io.StringIO())
    table.listen(lambda update: [printer.show(json.loads(event)) for event in update.events])
    table.play(PLAYER_WINS[:2])
    table.command("rescan")
    table.scan(*PLAYER_WINS)
    assert waiting_for(table.latest()).endswith("For example: call 7/2 5/3p  [rescan]")
    assert "=" not in out.getvalue() and "9♠ to Player" in out.getvalue()
    for command in ("call 9/2 7/2", "void 1 misread \u00e9", "note the felt is torn", "end-shoe"):
        table.command(command)
    table.wait(23.9 * 3600)
    assert waiting_for(table.latest()).endswith("is over)  [shoe red new-cards | shoe blue]")
    for command in ("shuffler Noor", "shoe red new-cards"):
        table.command(command)
    for words in (
        "Round 1 is scanned again",
        "do not pay it (misread \u00e9)",
        "Note by console: the felt is torn",
        "New cards are in (set red)",
        "new cards (set red; shuffled by Noor) ──",
    ):
        assert words in out.getvalue()
