"""`run` as a process, with a pty for its scanner and a real Mosquitto."""

import csv
import json
import os
import resource
import signal
import socket
import subprocess

import pytest

from tests.support.broker import PATIENCE, wait_until
from tests.support.controller import AT_ONCE, COMMAND, Run, cli
from tests.support.journal import PLAYER_NATURAL, command, meaning, replayed

WINNERS = {"P": "player", "B": "banker", "T": "tie"}


def test_a_studios_rounds_go_from_a_port_to_a_subscriber(tmp_path, broker, heard, reference_data):
    with (reference_data / "studio-rounds.csv").open() as file:
        rows = list(csv.DictReader(file))
    lines = (reference_data / "studio-rounds.log").read_text().split()
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan(*(line.replace("!shoe", "CMD-SHOE") for line in lines))
        heard.wait_event("round.result", count=len(rows), timeout=100)
    results = [event["data"] for event in heard.events("round.result")]
    assert len(results) == len(rows) == 284
    for result, row in zip(results, rows, strict=True):
        assert result["winner"] == WINNERS[row["winner"]]
        for side in ("player", "banker"):
            assert result[side]["cards"] == row[side].split()
            assert bool(result[side]["pair"]) == (row[f"{side}_pair"] == "1")
        for bet in ("either_pair", "perfect_pair"):
            assert (result["payouts"][bet] != "-1") == (row[bet] == "1")


def test_after_a_kill_the_round_is_paused_and_the_sequence_goes_on(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan("9S", "2H")
        heard.wait_event("card.dealt", count=2)
        table.kill()
        heard.wait_for("status", status="lost")
        table.start()
        table.wait_output(r"> Rescan the cards.*\[.*rescan")
        assert heard.wait_event("incident.opened")["data"]["kind"] == "restarted"
        table.type("resume")
        heard.wait_event("round.resumed")
        table.scan("KD", "3C")
        assert heard.wait_event("round.result")["data"]["player"]["cards"] == ["9S", "KD"]
        assert table.stop() == 0
        heard.wait_for("status", status="offline")
    once = list(dict.fromkeys(m.payload for m in heard.messages if m.topic.endswith("/events")))
    assert [int(json.loads(event)["sequence"]) for event in once] == [*range(1, len(once) + 1)]
    log = command("export", "--data-dir", table.data_dir).out
    assert replayed(log, tmp_path) == meaning(once)


def test_a_full_disk_stops_the_dealing_and_says_so_on_status(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan("9S")
        heard.wait_event("card.dealt")
        # No file of that process may reach beyond its first 8 KiB: enough for its log alone.
        limits = resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, (8192, limits[1]))
        table.scan("2H")
        wait_until(lambda: "journal" in (heard.latest("status").get("fault") or ""))
        table.wait_output("> STOP DEALING")
        assert len(heard.events("card.dealt")) == 1
        resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, limits)
        heard.wait_event("incident.opened", kind="restarted")
        wait_until(lambda: not heard.latest("status").get("fault"))
        table.type("rescan")
        heard.wait_event("round.resumed")
        table.scan(*PLAYER_NATURAL)
        heard.wait_event("round.result", winner="player")
        assert command("verify", "--data-dir", table.data_dir).status == 0


def test_the_console_takes_commands_explains_slips_and_may_close(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, {"rounds.betting_seconds": 0}) as table:
        table.wait_output(r"> Open a round  \[round\]")
        table.type("help", "rund", "7H", "x" * 5000 + " round", "\x1b[2J", "confirm", "!ROUND")
        for expected in ("void ROUND", "Did you mean round", "enter CARD. For", "1024 bytes"):
            table.wait_output(expected)
        table.wait_output("no result is waiting")
        table.wait_output("> Card to PLAYER")
        table.type("enter 9s", "CMD-UNDO", "resend 1 2", "close")
        for expected in ("only a manager", "for consumers", "closes after this round"):
            table.wait_output(expected)
        table.process.stdin.close()
        heard.wait_event("card.dealt", card="9S", entered_by="console")

        second = cli(*table.command[len(COMMAND) :], stdin=subprocess.DEVNULL)
        assert second.returncode == 2 and "another controller" in second.stderr
        table.scan("2H")
        heard.wait_event("card.dealt", card="2H")
        assert table.stop(signal.SIGINT) == 0
        assert "Traceback" not in table.output and "\x1b" not in table.output
        assert len(heard.events("command.refused")) == 2


def test_beside_a_keyboard_scanner_the_console_has_a_dealers_rights(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, AT_ONCE | {"devices.wedge.driver": "keyboard"}) as table:
        table.type("dealer anna", "9S", "cancel", "2H")
        heard.wait_event("card.dealt", card="2H", entered_by=None)
        assert heard.wait_event("round.opened")["data"]["dealer"] == "anna"
        assert "manager" in heard.wait_event("command.refused")["data"]["reason"]
        assert table.stop() == 0


def test_an_output_that_nobody_reads_stalls_neither_the_table_nor_its_stop(tmp_path, broker, heard):
    unread, pipe = os.pipe()
    os.set_blocking(pipe, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(pipe, b"x" * 4096)
    os.set_blocking(pipe, True)
    arguments = [*COMMAND, "run", "--broker", broker.url, "--set", "web.listen=off"]
    arguments += [f"--set={key}={value}" for key, value in AT_ONCE.items()]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=pipe, stderr=pipe) as process:
        try:
            process.stdin.write("".join(f"enter {card}\n" for card in PLAYER_NATURAL).encode())
            process.stdin.flush()
            heard.wait_event("round.result")
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            os.close(unread)
            os.close(pipe)
    assert command("history").out.count("9♠ K♦") == 1  # in the platform's data folder


def test_as_a_service_it_reports_to_systemd_and_logs_json(tmp_path, broker, heard):
    name = f"table-controller-test-{os.getpid()}"
    env = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "400000"}
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{name}")
        manager.settimeout(PATIENCE)
        with Run(tmp_path, broker.url, AT_ONCE, arguments=["--log-format=json"], env=env) as table:
            assert manager.recv(4096) == b"READY=1"
            assert all(manager.recv(4096).startswith(b"WATCHDOG=1\nSTATUS=") for _ in range(2))
            table.scan(*PLAYER_NATURAL)
            result = heard.wait_event("round.result")
            manager.setblocking(False)
            with pytest.raises(BlockingIOError):
                while manager.recv(4096):  # its queue is short
                    pass
            manager.settimeout(PATIENCE)
            table.process.terminate()
            wait_until(lambda: manager.recv(4096) == b"STOPPING=1")
            assert table.process.wait(PATIENCE) == 0
    records = [json.loads(line) for line in table.output.splitlines()]
    assert all(record.keys() >= {"time", "level", "table", "message"} for record in records)
    assert result in [record.get("event") for record in records]


def test_a_device_that_can_never_work_is_an_error_before_anything_starts(tmp_path):
    outcome = cli("run", "--port", "socket://nowhere", "--data-dir", tmp_path / "data")
    assert outcome.returncode == 2 and "devices.scanner:" in outcome.stderr
    assert not (tmp_path / "data").exists()
