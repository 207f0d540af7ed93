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
    from table_controller.journal.export import export_log

    with open_journal(table, data_dir, config, sets) as reader:
        whole = export_log(reader, sys.stdout.buffer, shoe)
    sys.stdout.flush()
    if not whole:
        print("The log stops before the latest round, whose cards are secret.", file=sys.stderr)
