"""`manager`: who may sign in on the screens."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from table_controller.cli.options import Config, Sets, settings_from
from table_controller.errors import InputError


class Action(StrEnum):
    ADD = "add"
    REMOVE = "remove"
    LIST = "list"


def manager(
    action: Annotated[Action, typer.Argument(metavar="add|remove|list")],
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Add, remove or list the managers who may sign in on this PC's screens.

    `add` asks for the password, or reads it from standard input. For a known name, it sets
    a new password. Running screens follow at once.
    """
    from table_controller.web.managers import Managers, checked_name

    managers = Managers(settings_from(config, sets).web.managers_file)
    known = managers.names()
    if action is Action.LIST:
        print(f"Managers in {managers.path}: {len(known)}", file=sys.stderr)
        sys.stdout.writelines(f"{each}\n" for each in known)
        return
    if name is None:
        raise InputError(f"say which manager: table-controller manager {action} NAME")
    name = checked_name(name)
    if action is Action.REMOVE:
        managers.remove(name)
        done = f"Removed {name} from"
    else:
        managers.add(name, _ask_password(name))
        done = f"Changed the password of {name} in" if name in known else f"Added {name} to"
    print(done, managers.path, file=sys.stderr)


def _ask_password(name: str) -> str:
    from table_controller.text import decode_saved_text

    if sys.stdin.isatty():
        question = f"Password for {name}"
        return str(typer.prompt(question, hide_input=True, confirmation_prompt=True, err=True))
    return next(iter(decode_saved_text(sys.stdin.buffer.read(4096)).splitlines()), "")
