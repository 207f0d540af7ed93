"""`run` through freezes, stalled links and journal faults, and with a witness."""

import os
import resource
import signal
import socket
import time
from contextlib import contextmanager

import pytest

from tests.support.broker import PATIENCE, wait_until
from tests.support.controller import AT_ONCE, PtyScanner, Run
from tests.support.journal import PLAYER_NATURAL, command, meaning, replayed

IRREGULAR = {"rounds.confirm": "irregular"}
FIRST_CARD = IRREGULAR | {"rounds.open": "first-card"}
BETTING = IRREGULAR | {
    "rounds.open": "dealer",
    "rounds.betting_seconds": 1,
    "rounds.last_bets_seconds": 0,
}


@contextmanager
def frozen(table, seconds):
    """The length of the freeze is the fault itself, so this sleeps."""
    table.process.send_signal(signal.SIGSTOP)
    os.waitpid(table.process.pid, os.WUNTRACED)
    yield
    time.sleep(seconds)
    table.process.send_signal(signal.SIGCONT)


def open_round(table, heard):
    table.type("round")
    heard.wait_event("round.opened")


def dealt(heard):
    return [event["data"]["card"] for event in heard.events("card.dealt")]


@pytest.mark.parametrize("device", [{}, {"devices.wedge.driver": "keyboard"}], ids=["pty", "stdin"])
def test_twins_in_a_freeze_are_both_dealt_and_the_dealer_is_asked(tmp_path, broker, heard, device):
    with Run(tmp_path, broker.url, FIRST_CARD | device) as table:
        scan = table.type if device else table.scan
        with frozen(table, 0.5 if device else 1.7):
            scan("4S", "4S")
        scan("5D", "3C")
        assert "stall" in heard.wait_event("round.doubted")["data"]["doubts"]
        assert dealt(heard) == ["4S", "4S", "5D", "3C"]
        assert not heard.events("incident.opened") and not heard.events("round.result")
        assert table.stop() == 0
        heard.wait_for("status", status="offline")
    log = command("export", "--data-dir", table.data_dir).out
    events = [each.payload for each in heard.messages if each.topic.endswith("/events")]
    assert replayed(log, tmp_path) == meaning(events)


def test_a_hand_scanned_while_bets_were_open_but_read_after_is_stalled(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, BETTING) as table:
        open_round(table, heard)
        with frozen(table, 1.2):
            table.scan(*PLAYER_NATURAL)
        heard.wait_event("scan.rejected", count=4)
        assert heard.wait_event("incident.opened")["data"]["kind"] == "stalled"
        assert not dealt(heard)


def test_an_overdrawn_card_in_a_freeze_does_not_open_the_next_round(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, FIRST_CARD | {"rounds.result_seconds": 1}) as table:
        table.scan(*PLAYER_NATURAL)
        heard.wait_event("round.result")
        with frozen(table, 1.2):
            table.scan("7H")
        heard.wait_event("scan.rejected")
        assert heard.wait_event("incident.opened")["data"]["kind"] == "stalled"
        assert len(heard.events("round.opened")) == 1


def test_a_freeze_with_nothing_waiting_raises_nothing(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, BETTING | {"rounds.betting_seconds": 1.5}) as table:
        open_round(table, heard)
        with frozen(table, 0.6):
            pass
        heard.wait_event("round.bets_closed")
        table.scan(*PLAYER_NATURAL)
        heard.wait_event("round.result")
        assert not heard.events("incident.opened") and not heard.events("round.doubted")


def test_a_hand_that_a_serial_server_held_back_past_the_close_is_stalled(tmp_path, broker, heard):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        port = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with Run(tmp_path, broker.url, BETTING, port=port) as table, server.accept()[0] as link:
            open_round(table, heard)
            heard.wait_event("round.bets_closed")
            link.sendall("".join(f"{card}\r" for card in PLAYER_NATURAL).encode())
            heard.wait_event("scan.rejected", count=4)
            assert heard.wait_event("incident.opened")["data"]["kind"] == "stalled"
            assert not dealt(heard)


def test_bets_do_not_reopen_on_cards_that_a_full_journal_refused(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, BETTING | {"rounds.betting_seconds": 600}) as table:
        open_round(table, heard)
        limits = resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, (8192, limits[1]))
        table.scan("9S", "2H")
        table.wait_output("Not recorded", count=2)
        resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, limits)
        heard.wait_event("incident.opened", kind="restarted")
        table.type("rescan")
        heard.wait_event("round.bets_closed")


def test_a_journal_deleted_in_busy_play_lets_no_further_card_out(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan("9S", "2H")
        heard.wait_event("card.dealt", count=2)
        (table.data_dir / "journal.sqlite").unlink()
        table.scan("KD", "3C")
        table.wait_output("Not recorded", count=2)
        wait_until(lambda: "deleted" in (heard.latest("status").get("fault") or ""))
        assert dealt(heard) == ["9S", "2H"]


def test_a_witness_vouches_for_twins_and_catches_a_wrong_card(tmp_path, broker, heard):
    with PtyScanner() as scanner, PtyScanner() as shoe:
        settings = FIRST_CARD | {
            "rounds.result_seconds": 0,
            "scans.repeat_ms": 0,
            "devices.scanner.port": scanner.port,
            "devices.shoe.port": shoe.port,
            "devices.shoe.role": "witness",
        }
        with Run(tmp_path, broker.url, settings) as table:
            for reader in (scanner, shoe):
                reader.scan("4S", "4S", "5D", "3C")
            assert heard.wait_event("round.result")["data"]["checked_by"] == ["shoe"]
            shoe.scan(*PLAYER_NATURAL)
            scanner.scan("8S", *PLAYER_NATURAL[1:])
            heard.wait_event("incident.opened", kind="witness_disagrees")
            table.type("rescan")
            heard.wait_event("incident.closed")
            scanner.scan(*PLAYER_NATURAL)
            result = heard.wait_event("round.result", count=2)["data"]
            assert (result["player"]["cards"], result["checked_by"]) == (["9S", "KD"], ["shoe"])


def test_a_table_with_only_a_witness_is_told_that_it_has_no_reader(tmp_path, broker):
    with PtyScanner() as shoe:
        settings = {"devices.shoe.port": shoe.port, "devices.shoe.role": "witness"}
        with Run(tmp_path, broker.url, settings) as table:
            assert "no card reader" in table.output
