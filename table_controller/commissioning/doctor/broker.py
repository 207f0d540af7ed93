"""For `doctor`: tries the broker as the table would use it, and looks at the command keys."""

import time
from typing import NamedTuple

from table_controller.errors import InputError
from table_controller.mqtt.client.connection import Answered, Connection, connect
from table_controller.mqtt.client.endpoint import endpoint_for
from table_controller.mqtt.client.failures import BrokerError
from table_controller.mqtt.keys import find_keys, local_key_file, weaknesses
from table_controller.settings.broker_url import EMBEDDED
from table_controller.settings.model import Settings

_ECHO_SECONDS = 2.0


class Finding(NamedTuple):
    ok: bool
    text: str
    remedy: str = ""


def check_broker(settings: Settings) -> list[Finding]:
    return [*_check_connection(settings), *_check_keys(settings)]


def _check_connection(settings: Settings) -> list[Finding]:
    if settings.mqtt.url == EMBEDDED:
        return [Finding(True, "`run` starts a broker of its own, which only this PC can reach")]
    # A topic that nobody follows, so that a table in play and its consumers notice nothing.
    probe = f"{settings.mqtt.prefix}/{settings.table.id}/doctor"
    try:
        endpoint = endpoint_for(settings)
        with connect(endpoint, [probe]) as connection:
            who = f" as {endpoint.username}" if endpoint.username else ""
            return [Finding(True, f"logged in to {endpoint}{who}"), _echo(connection, probe)]
    except BrokerError as error:
        return [Finding(False, error.cause, error.remedy)]
    except InputError as error:
        return [Finding(False, str(error))]


def _echo(connection: Connection, topic: str) -> Finding:
    own_topics = topic.removesuffix("doctor") + "#"
    remedy = f"Let this login read and write {own_topics} in the broker's ACL."
    began = time.monotonic()
    connection.publish(topic, b"{}")
    while time.monotonic() - began < _ECHO_SECONDS:
        for arrival in connection.poll(0.1):
            if isinstance(arrival, Answered):
                if arrival.refusal:
                    return Finding(False, arrival.refusal.cause, remedy)
            elif arrival.topic == topic:
                ms = (time.monotonic() - began) * 1000
                return Finding(True, f"a message under {own_topics} came back in {ms:.0f} ms")
    return Finding(False, f"a message to {topic} did not come back", remedy)


def _check_keys(settings: Settings) -> list[Finding]:
    try:
        keys = find_keys(settings)
    except InputError as error:
        return [Finding(False, str(error))]
    if not keys:
        return [Finding(True, f"the first `run` makes a key for commands: {local_key_file()}")]
    names = ", ".join(f"{key.name} ({'manager' if key.manager else 'dealer'})" for key in keys)
    weak = [Finding(False, weakness, remedy) for weakness, remedy in weaknesses(keys)]
    return [Finding(True, f"keys for commands: {names}"), *weak]
