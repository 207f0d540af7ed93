"""Carries the felt's picture to the floor monitor when a camera disagrees with the scans.

Each end has a connection of its own, so that neither a large picture nor an ACL that forbids it
can disturb the events. The message is private: an incident's id, a line feed, and the JPEG.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from table_controller.mqtt.topics import TABLE_ID
from table_controller.mqtt.transport.connecting import connect
from table_controller.mqtt.transport.connection import Answered, Received
from table_controller.mqtt.transport.endpoint import Endpoint
from table_controller.mqtt.transport.failures import BrokerError

MAX_BYTES = 1_000_000
RETRY_SECONDS = 2.0


def publish_picture(
    endpoint: Endpoint, prefix: str, table: str, incident: str, jpeg: bytes
) -> None:
    """Raises BrokerError."""
    with connect(endpoint) as connection:
        payload = b"%b\n%b" % (incident.encode(), jpeg)
        connection.publish(f"{prefix}/{table}/picture", payload, retain=True)
        while not (answers := [a for a in connection.poll(1) if isinstance(a, Answered)]):
            pass
        if answers[0].refusal:
            raise answers[0].refusal


def follow_pictures(
    endpoint: Endpoint,
    prefix: str,
    take: Callable[[str, str, bytes], None],
    stopping: threading.Event,
) -> None:
    """Calls `take(table, incident, jpeg)` for each picture, until `stopping` is set."""
    while not stopping.is_set():
        with suppress(BrokerError), connect(endpoint, [f"{prefix}/+/picture"]) as connection:
            while not stopping.is_set():
                for arrival in connection.poll(0.25):
                    table, _, name = arrival.topic.removeprefix(f"{prefix}/").partition("/")
                    if isinstance(arrival, Received) and name == "picture":
                        incident, _, jpeg = arrival.payload.partition(b"\n")
                        if TABLE_ID.fullmatch(table) and 0 < len(jpeg) <= MAX_BYTES:
                            take(table, incident[:200].decode(errors="replace"), jpeg)
        stopping.wait(RETRY_SECONDS)
