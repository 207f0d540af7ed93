"""`send`: gives a table one command over MQTT."""

from typing import Annotated

from typer import Argument, Exit, Option

from table_controller.cli.options import Broker, Config, Sets, settings_from


def send(
    words: Annotated[
        list[str], Argument(metavar="COMMAND", help="As in: enter 7H, or: resend 10 20")
    ],
    table: Annotated[
        str | None, Option("--table", metavar="ID", help="Default: the setting table.id.")
    ] = None,
    broker: Broker = None,
    round_id: Annotated[
        str | None,
        Option("--round", metavar="ROUND_ID", help="Act only while the table is at this round."),
    ] = None,
    incident: Annotated[
        str | None,
        Option("--incident", metavar="ID", help="Act only while this incident is open."),
    ] = None,
    sender: Annotated[
        str | None,
        Option("--sender", metavar="NAME", help="For the journal. Default: your login name."),
    ] = None,
    key: Annotated[
        str | None,
        Option("--key", metavar="NAME", help="Which of the settings' keys to sign with."),
    ] = None,
    config: Config = None,
    sets: Sets = None,
) -> None:
    """Send a command to a table, and print its reply. Exits 1 if it is refused.

    Without --round or --incident, it means the round and incident that the table shows now.
    """
    from table_controller.client.sender import default_table, send_command
    from table_controller.mqtt.keys import signing_key
    from table_controller.text import printable

    settings = settings_from(config, sets, broker=broker)
    reply = send_command(
        settings,
        default_table(settings) if table is None else table,
        " ".join(words),
        sender=_login_name() if sender is None else sender,
        round_id=round_id,
        incident=incident,
        key=signing_key(settings, key) if key else None,
    )
    print("accepted" if reply.accepted else printable(f"refused: {reply.reason}"))
    if not reply.accepted:
        raise Exit(1)


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()[:64]
    except (OSError, KeyError):  # a container's user may have no name
        return "send"
