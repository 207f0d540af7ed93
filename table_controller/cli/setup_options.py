"""What the set-up commands share."""

from typing import Annotated

from typer import Option

Force = Annotated[bool, Option("--force", help="Replace the file if it is there.")]
DeviceName = Annotated[
    str | None, Option("--device", metavar="NAME", help="Which device, if the table has several.")
]
