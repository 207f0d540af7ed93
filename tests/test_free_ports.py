import socket
import subprocess
import sys
from pathlib import Path

from tests.support.ports import BLOCKS, free_port

MANY = 2 * BLOCKS.step


def test_no_other_process_is_given_our_ports():
    ours = {free_port() for _ in range(MANY)}
    script = f"from tests.support.ports import *; print(*(free_port() for _ in range({MANY})))"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    theirs = set(map(int, printed.split()))
    assert theirs and not ours & theirs


def test_the_system_gives_none_of_them_away():
    for _ in range(MANY):
        with socket.create_server(("127.0.0.1", 0)) as other:
            assert not BLOCKS.start <= other.getsockname()[1] < BLOCKS.stop


def test_a_port_in_use_is_passed_over():
    with socket.create_server(("127.0.0.1", taken := free_port())):
        assert taken not in {free_port() for _ in range(MANY)}
