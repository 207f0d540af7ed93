"""Whatever a table is told, with restarts and new settings, its journal tells the same story."""

import json
import random

import pytest

from table_controller.contract.inputs import Broker, Command, Link, Notice, Report, Scan
from table_controller.game.cards import DECK
from table_controller.table.commands.vocabulary import BARCODES, parse_command
from tests.support.journal import Dealer, command, meaning, replayed

SETTINGS = (
    *("game.decks=1", "game.burn=scanned", "game.burn=first-card", "game.new_shoe=auto"),
    *("game.scan_order=by-hand", "game.after_cut=one-more", "bets.tie.offered=false"),
    *("bets.player.min=0.50", "rounds.open=first-card", "rounds.open=dealer", "table.name=♠ #1"),
    *("rounds.early_cards=seal", "rounds.confirm=always", "rounds.betting_seconds=0.5"),
    *("rounds.need_broker=false", "cards.change_hours=0.05", "cards.unique_codes=true"),
)
COMMANDS = (
    *("round", "round", "shoe", "shoe new-cards", "confirm", "rescan", "enter 7H", "undo"),
    *("resume", "resume", "resume keep", "cancel", "void 1", "end-shoe", "open", "dealer #1"),
)
ODD_PAYLOADS = (
    "NR",
    "CUT",
    "10h",
    "AS KD",
    "# x",
    "!round",
    "@start {}",
    "2026-03-01",
    "\xff",
    " ",
)
OUTCOMES = {"round.result": "result", "round.cancelled": "cancelled", "round.voided": "voided"}


def any_input(chance):
    card, side = chance.choice(DECK), chance.choice(["player", "banker"])
    choices = {
        50: Scan(card, chance.choice(["scanner", "spare"]), once=chance.random() < 0.1),
        30: Command(*parse_command(chance.choice(COMMANDS)), by=chance.choice(["log", "Zoë"])),
        6: Scan(chance.choice([*ODD_PAYLOADS, *BARCODES]), "scanner"),
        4: Broker(chance.random() < 0.8),
        3: Link("scanner", chance.random() < 0.7),
        2: Report(chance.choice(["draw", "started", "burn_shown"]), side, 1, card),
        1: Notice("noise\r\n\x00"),
    }
    return chance.choices([*choices.values()], [*choices])[0]


def play(dealer, chance):
    for _ in range(400):
        dealer.give(any_input(chance), after_ms=chance.choice([0, 100, 1000, 1000, 4000, 13_000]))
        if chance.random() < 0.02:
            dealer.now += chance.choice([0, 5000, 10_000_000])
            dealer.restart(*chance.sample(SETTINGS, 3))
    # Nothing stays secret once a card has been dealt with no bets open.
    dealer.restart("rounds.open=first-card")
    for text in ("cancel", "open", "shoe new-cards", "enter AS", "cancel"):
        dealer.give(Command(*parse_command(text)), after_ms=5000)


@pytest.mark.parametrize("seed", range(3))
def test_export_and_history_agree_with_what_was_published(tmp_path, seed):
    chance, live = random.Random(seed), tmp_path / "live"
    with Dealer(live, *chance.sample(SETTINGS, 3), now=0) as dealer:
        play(dealer, chance)
        dealer.deliver_all()
        last_shoe = dealer.journal.last.shoe
    published = meaning(dealer.events)
    assert replayed(command("export", "--data-dir", live).out, tmp_path) == published

    outcomes, told = {}, {}
    for kind, _, data in published:
        if kind in OUTCOMES:
            outcomes[data["round_id"]] = OUTCOMES[kind]
    for shoe in range(1, last_shoe + 1):
        listed = command("history", "--data-dir", live, "--shoe", shoe, "--format", "json")
        told |= {record["round_id"]: record["outcome"] for record in json.loads(listed.out)}
        assert command("history", "--data-dir", live, "--shoe", shoe, "--format", "csv").status == 0
    assert told == outcomes

    assert "Moved" in command("archive", tmp_path / "old", "--keep-days", 0, "--data-dir", live).out
    logs = [command("export", "--data-dir", part).out for part in (tmp_path / "old", live)]
    assert [event for log in logs for event in replayed(log, tmp_path)] == published
