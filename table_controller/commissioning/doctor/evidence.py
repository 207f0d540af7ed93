"""Warns of settings that would publish a result on too little evidence."""

from collections.abc import Iterator

from table_controller.commissioning.doctor.findings import Finding
from table_controller.settings.model import Settings

_LEFT_OPEN = {
    "always": "any slip, if the dealer confirms without looking",
    "irregular": "a skipped scan, a misread card, or cards scanned in another order",
    "doubtful": "an earlier card read again, a failed read that the dealer ignores, a stray "
    "`rescan`, twins taken for a repeat, line noise or codes that ran together",
    "never": "a card scanned twice, or any other slip that raises no incident",
}


def check_confirming(settings: Settings) -> Iterator[Finding]:
    rounds = settings.rounds
    if rounds.confirm not in _LEFT_OPEN:
        return
    has_witness = any(device.role == "witness" for device in settings.devices.values())
    if not (has_witness and rounds.witness == "hold"):  # otherwise the witness checks each result
        yield Finding(
            "warning",
            "rounds",
            f'with confirm = "{rounds.confirm}", a wrong result can go out after '
            + _LEFT_OPEN[rounds.confirm],
            'Set rounds.confirm = "call".',
        )
    is_lax = rounds.confirm in ("doubtful", "never")
    if is_lax and rounds.open == "first-card" and not rounds.confirm_after_outage:
        yield Finding(
            "warning",
            "rounds",
            "cards scanned between rounds while the reader or this PC is down would go unnoticed",
            "Set rounds.confirm_after_outage = true.",
        )


def check_roles(settings: Settings) -> Iterator[Finding]:
    dealing = {name: each for name, each in settings.readers.items() if each.role == "dealing"}
    if settings.devices and not dealing:
        yield Finding(
            "PROBLEM",
            "devices",
            "there is no card reader, since neither a witness nor a keypad deals a card",
            'Add a device without `keys` or role = "witness".',
        )
    unplaced = [name for name, each in dealing.items() if not (each.position or each.prefixes)]
    if len(unplaced) > 1:
        yield Finding(
            "warning",
            "devices",
            f"{' and '.join(unplaced)} deal with no position, so a card that two of them read "
            "can be dealt twice",
            'Give role = "witness" to one that reads the same cards. A spare needs no change.',
        )
