import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from table_controller.settings.loading import Layers
from table_controller.simulation.recording import scan_log
from tests.support.broker import PATIENCE
from tests.support.controller import COMMAND, cli
from tests.support.screens import client_of, next_update, updates_from

RESULT = re.compile(r"Round +\d+  Player .* = \d  Banker .* = \d")
FREE_PORTS = ("--set", "web.listen=0", "--set", "web.floor=0", "--set", "web.play=0")


def demo(arguments, **options):
    return cli("demo", *arguments.split(), *FREE_PORTS, **options)


@contextmanager
def running(arguments):
    command = [*COMMAND, "demo", *arguments.split(), *FREE_PORTS]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_until(process, pattern):
    lines = []
    for line in process.stdout:
        if match := re.search(pattern, line):
            return match
        lines.append(line)
    pytest.fail(f"the demo ended before {pattern}:\n{''.join(lines)}")


def test_a_visitor_takes_a_seat_among_simulated_players():
    with running("--tables 1 --set rounds.betting_seconds=60") as process:
        url = read_until(process, r"Take a seat at (\S+)")[1]
        with client_of(url) as client:
            client.post("/players", json={"name": "ada", "password": "a password"})
            with updates_from(client, "/live?page=one&table=table-1") as news:
                assert next_update(news, "statistics", lambda counted: counted["spots"])


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


def test_five_rounds_are_those_of_the_seed_and_nothing_is_left_behind(scratch):
    done = demo("--rounds 5 --speed 50 --seed 4")
    log = "\n".join(scan_log(Layers().settings(), 4, 5))
    assert done.returncode == 0, done.stderr
    assert RESULT.findall(done.stdout) == RESULT.findall(cli("replay", "-", input=log).stdout)
    assert len(RESULT.findall(done.stdout)) == 5
    assert "!!" not in done.stdout
    assert list(scratch.iterdir()) == []
    assert list(Path(os.environ["XDG_CONFIG_HOME"]).parent.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "rounds"),
    [
        ("--tables 4 --driver ssi", 6),
        ("--faults --seed 3", 12),
        ("--driver angel-eye", 2),
        ("--driver bee-tek", 2),
        ("--driver keyboard", 2),
        ("--driver camera", 1),
    ],
)
def test_the_demo_stops_after_exactly_the_results_asked_for(arguments, rounds):
    done = demo(f"--rounds {rounds} --speed 1000 {arguments}")
    assert done.returncode == 0, done.stderr
    assert len(RESULT.findall(done.stdout)) == rounds
    assert ("!!" in done.stdout) == ("--faults" in arguments)


def test_a_witness_in_the_settings_gets_a_device_of_its_own_and_vouches_for_each_hand():
    sets = "--set devices.shoe.role=witness --set devices.shoe.driver=bee-tek"
    done = demo(f"--rounds 3 --speed 50 --seed 4 {sets}")
    assert done.returncode == 0, done.stderr
    assert len(RESULT.findall(done.stdout)) == done.stdout.count("shoe agrees") == 3


def test_the_demo_runs_over_tcp_where_there_are_no_ptys():
    script = (
        "import os; from unittest.mock import Mock; os.openpty = Mock(side_effect=OSError); "
        "from table_controller.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "demo", "--rounds=1", "--speed=1000", *FREE_PORTS]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, len(RESULT.findall(done.stdout))) == (0, 1), done.stderr


def test_taken_ports_and_a_studios_broker_are_left_alone():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        sets = [f"web.listen={port}", f"web.floor={port}", f"mqtt.url=mqtt://127.0.0.1:{port}"]
        done = cli("demo", "--rounds", 1, "--speed", 1000, *[f"--set={pair}" for pair in sets])
        taken.setblocking(False)
        with pytest.raises(BlockingIOError):
            taken.accept()
    assert done.returncode == 0, done.stderr
    assert "mqtt.url is not used" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_demo_cleanly(number, scratch):
    with running("--tables 2 --speed 20") as process:
        read_until(process, RESULT)
        process.send_signal(number)
        assert "Traceback" not in process.stdout.read()
        assert process.wait(PATIENCE) == 0
    assert list(scratch.iterdir()) == []


def test_the_printed_login_settles_the_incident_that_waits_for_the_visitor():
    with running("--tables 1 --speed 100 --seed 1") as process:
        url, name, password = read_until(process, r"Open (\S+) .* as (\S+) .* (\S+)$").groups()
        read_until(process, "Yours to settle")
        with httpx.Client(base_url=url, headers={"Origin": url}, trust_env=False) as visitor:
            visitor.post("/session", json={"name": name, "password": password}).raise_for_status()
            order = {"command": "resume", "round_id": None, "incident": None}
            reply = visitor.post("/tables/table-1/command", json=order)
        assert reply.json()["accepted"], reply.text
        read_until(process, f"closed by {name}")
        assert read_until(process, RESULT)
