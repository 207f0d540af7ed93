"""`export`: the journal as a scan log."""

import sys
from typing import Annotated

from typer import Option

from table_controller.cli.journal_options import TableId, open_journal
from table_controller.cli.options import Config, DataDir, Sets


def export(
    shoe: Annotated[int | None, Option(min=1, metavar="N", help="Only this shoe.")] = None,
    table: TableId = None,
    data_dir: DataDir = None,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Print the journal as a scan log, which `replay` turns into the same events."""
    from table_controller.journal.export import export_log, shows_live_burn

    with open_journal(table, data_dir, config, sets) as reader:
        whole = export_log(reader, sys.stdout.buffer, shoe)
        secret = shows_live_burn(reader, shoe)
    sys.stdout.flush()
    if secret:
        print("Keep this log secret until the shoe ends: it has its burned cards.", file=sys.stderr)
    if not whole:
        print("The log stops before the latest round, whose cards are secret.", file=sys.stderr)
