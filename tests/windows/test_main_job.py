"""A table's whole day, by the real commands, with their output redirected as a service's is."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from table_controller.floor.history import History
from table_controller.floor.report_events import floor_report
from table_controller.mqtt.embedded_broker import EmbeddedBroker
from table_controller.report.period import Period
from tests.released.test_stored import stored
from tests.support.broker import PATIENCE, Subscriber, wait_until
from tests.support.controller import AT_ONCE, COMMAND, cli

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="for make test-windows")

HAND = "9S\r\n2H\r\nKD\r\n3C\r\n"
SHOWN = "9♠ K♦"


def output_of(*arguments, **options):
    done = cli(*arguments, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def share():
    if not (root := os.environ.get("WINDOWS_SHARE")):
        pytest.skip(r"WINDOWS_SHARE does not name a folder such as \\server\share")
    with tempfile.TemporaryDirectory(" #1 100%", dir=root) as folder:
        yield Path(folder)


def test_replay_and_the_demo_keep_their_suits():
    assert SHOWN in output_of("replay", "-", input=HAND)
    free_ports = ("--set", "web.listen=0", "--set", "web.floor=0")
    demo = output_of("demo", "--rounds", 3, "--speed", 50, "--seed", 1, *free_ports)
    assert demo.count(" = ") == 6 and "♠" in demo


def test_a_table_deals_over_tcp_and_its_journal_goes_to_a_share(tmp_path, share):
    data, log = ("--data-dir", tmp_path / "Tisch ♠ #1"), tmp_path / "run.log"
    sets = [f"--set={key}={value}" for key, value in (AT_ONCE | {"web.listen": 0}).items()]
    with (
        EmbeddedBroker(any_port=True) as broker,
        socket.create_server(("127.0.0.1", 0)) as server,
        log.open("wb") as file,
    ):
        server.settimeout(PATIENCE)
        port = f"socket://127.0.0.1:{server.getsockname()[1]}"
        table = subprocess.Popen(
            [*COMMAND, "run", "--port", port, "--broker", broker, *data, *sets],
            stdin=subprocess.PIPE,
            stdout=file,
            stderr=file,
        )

        def said():
            return log.read_text("utf-8", "replace")

        try:
            scanner, _ = server.accept()
            wait_until(lambda: "is ready" in said(), said)
            with scanner, Subscriber(broker) as heard:
                scanner.sendall(HAND.encode())
                assert heard.wait_event("round.result")["data"]["winner"] == "player"
                table.stdin.write(b"shoe\r\n")
                table.stdin.flush()
                heard.wait_event("shoe.started", shoe=2)
                wait_until(lambda: SHOWN in said(), said)
                assert "already running" in cli("run", "--broker", broker, *data, *sets).stderr
                assert SHOWN in output_of("history", "--shoe", 1, *data)
                assert SHOWN in output_of("replay", "-", input=output_of("export", *data))
                output_of("backup", share / "backup", *data)
                assert "Moved" in output_of("archive", share / "old", "--keep-days", 0, *data)
        finally:
            table.kill()  # Wine has no console here, through which to send Ctrl-C
            table.communicate()
    for folder in (data[1], share / "backup", share / "old"):
        assert output_of("verify", "--data-dir", folder).startswith("OK")
    assert SHOWN in output_of("history", "--shoe", 1, "--data-dir", share / "old")


def test_a_floor_reports_from_a_history_on_a_share(share):
    (path := share / "floor.sqlite3").write_bytes(stored("floor.sqlite3", "6b38bad"))
    History(path, days=90).close()
    (table,) = floor_report(path, {"one": "One"}, Period(), 8).tables
    assert table.rounds == 3
