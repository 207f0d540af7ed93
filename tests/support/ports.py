"""Ports for servers that start later, or that stop and come back at the same address.

A port found by binding to 0 will not do: once let go, the system may give it to any socket.
So these lie below the ephemeral range, which starts at 32768 on Linux and higher elsewhere,
and each process takes them from a block of its own.
"""

import atexit
import socket
from functools import cache
from itertools import cycle

BLOCKS = range(20_000, 32_000, 600)


def free_port():
    for port in _own_ports():
        if probe := _bound(port):
            probe.close()
            return port


@cache
def _own_ports():
    """The block belongs to whichever process holds its first port."""
    for first in BLOCKS:
        if claim := _bound(first):
            atexit.register(claim.close)
            return cycle(range(first + 1, first + BLOCKS.step))
    raise AssertionError("every block of ports is taken: too many tests run at once")


def _bound(port):
    probe = socket.socket()
    try:
        probe.bind(("127.0.0.1", port))
    except OSError:
        return probe.close()
    return probe
