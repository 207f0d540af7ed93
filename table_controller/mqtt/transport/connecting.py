"""Connects to the first of a cluster's brokers that accepts us, with MQTT 5 or else 3.1.1."""

import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from paho.mqtt.enums import MQTTProtocolVersion

from table_controller.mqtt.transport import failures
from table_controller.mqtt.transport.connection import LOGIN_SECONDS, Connection
from table_controller.mqtt.transport.endpoint import Endpoint
from table_controller.mqtt.transport.failures import (
    BrokerError,
    HungUpError,
    NoRetainError,
    OldBrokerError,
)
from table_controller.mqtt.transport.waker import Waker

_HASTY_LOGIN_SECONDS = 2  # the login timeout while other brokers are still untried


def connect(
    endpoint: Endpoint,
    topics: Sequence[str] = (),
    *,
    client_id: str = "",
    will: tuple[str, bytes] | None = None,
    waker: Waker | None = None,
) -> Connection:
    """Logs in and subscribes. Raises BrokerError if no broker accepts us."""
    client_id = client_id or f"tc{secrets.token_hex(10)}"

    def attempt(broker: Endpoint, seconds: float, protocol: MQTTProtocolVersion) -> Connection:
        log_in = partial(Connection, broker, protocol, client_id, will, waker, topics, seconds)
        try:
            return log_in(retains=True)
        except NoRetainError:
            return log_in(retains=False)

    # Each broker first gets a short timeout, so that a silent one does not hold up the others.
    # Those that timed out are then retried with the full one.
    several = len(endpoint.brokers) > 1
    tries = [(broker, several) for broker in endpoint.brokers]
    errors: dict[Endpoint, BrokerError] = {}
    for broker, hasty in tries:
        seconds, began = _HASTY_LOGIN_SECONDS if hasty else LOGIN_SECONDS, time.monotonic()
        try:
            connection = _with_best_protocol(partial(attempt, broker, seconds), hasty)
        except BrokerError as error:
            errors[broker] = error
            if hasty and (isinstance(error, HungUpError) or time.monotonic() - began >= seconds):
                tries.append((broker, False))
            broker.try_last()
        else:
            broker.try_first()
            return connection
    raise failures.all_failed(errors.values()) if several else errors[endpoint]


def _with_best_protocol(
    attempt: Callable[[MQTTProtocolVersion], Connection], hasty: bool
) -> Connection:
    try:
        return attempt(MQTTProtocolVersion.MQTTv5)
    except OldBrokerError:
        pass
    except HungUpError:
        if hasty:
            raise
        # Some 3.1.1 brokers hang up on an MQTT 5 login, but so does any broker that is restarting.
        # If 3.1.1 works, retry MQTT 5 once, since only it reports a refused publish.
        attempt(MQTTProtocolVersion.MQTTv311).close()
        with suppress(HungUpError):
            return attempt(MQTTProtocolVersion.MQTTv5)
    return attempt(MQTTProtocolVersion.MQTTv311)
