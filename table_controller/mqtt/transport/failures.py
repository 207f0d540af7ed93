"""Says why a broker could not be used, and what to do about it."""

import socket
import ssl
from collections.abc import Collection

from paho.mqtt.client import WebsocketConnectionError
from paho.mqtt.reasoncodes import ReasonCode

from table_controller.mqtt.transport.endpoint import PASSWORD_VARIABLE, Endpoint

SECOND_CONTROLLER = "Check that no second controller has this table.id."
RAISE_LIMIT = "Raise the broker's size limit (max_packet_size in Mosquitto) to 65536 or more."

_UNSPECIFIED = 128
_BAD_LOGIN = (134, 135, 138, 140)
_NOT_AUTHORIZED = 135
_TAKEN_OVER = 142
_TOO_LARGE = 149
_NO_QOS = 155
_REMEDIES = {_NOT_AUTHORIZED: "Allow it in the broker's ACL.", _TOO_LARGE: RAISE_LIMIT}


class BrokerError(ConnectionError):
    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}. {remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy


class OldBrokerError(BrokerError):
    """The broker does not support the version of MQTT that was tried."""


class NoRetainError(BrokerError):
    """The broker refuses a login with a retained will."""


class DeniedError(BrokerError):
    """The broker accepted the login, but denies access to a topic."""


class HungUpError(BrokerError):
    """The broker accepted the TCP connection, but did not answer the login."""


def unreachable(endpoint: Endpoint, error: OSError) -> BrokerError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return BrokerError(
            f"the certificate of {endpoint} is not trusted: {error.verify_message.rstrip('.')}",
            "Set mqtt.ca_file to the CA that signed it, and use a host name that it lists.",
        )
    if isinstance(error, socket.gaierror):
        return BrokerError(f"the host of {endpoint} is not known", "Check the name, and the DNS.")
    if isinstance(error, WebsocketConnectionError):
        return BrokerError(
            f"{endpoint} did not answer as a WebSocket",
            "Check the port and the path. If it speaks TLS, write wss://.",
        )
    if endpoint.tls and isinstance(error, ssl.SSLError | ConnectionResetError | BrokenPipeError):
        return hung_up(endpoint)
    return BrokerError(
        f"no broker answers at {endpoint} ({error.strerror or 'timed out'})",
        "Check that it runs, and the address in --broker or mqtt.url.",
    )


def hung_up(endpoint: Endpoint) -> BrokerError:
    """The login got no answer. With TLS, that is also how a refused client certificate looks."""
    if endpoint.tls:
        return HungUpError(
            f"{endpoint} broke off the TLS connection",
            "Check that this port speaks TLS, and whether it wants a client certificate "
            "(mqtt.cert_file, mqtt.key_file).",
        )
    return HungUpError(
        f"{endpoint} did not answer as an MQTT broker",
        "Check the port. If it speaks TLS, write mqtts://.",
    )


def all_failed(errors: Collection[BrokerError]) -> BrokerError:
    """Joins the errors, sorted so that the text does not depend on the order of the attempts."""
    causes = sorted({error.cause for error in errors})
    remedies = sorted({error.remedy for error in errors if error.remedy})
    return BrokerError("; ".join(causes), " ".join(remedies))


def no_acknowledgements(endpoint: Endpoint) -> BrokerError:
    return BrokerError(
        f"{endpoint} allows only QoS 0, at which a result could be lost unnoticed",
        "Allow QoS 1 at the broker (max_qos in Mosquitto).",
    )


def too_large(topic: str, size: int, limit: int) -> BrokerError:
    return BrokerError(
        f"{topic} needs a packet of {size} bytes, and the broker's maximum packet size is {limit}",
        RAISE_LIMIT,
    )


def refused(endpoint: Endpoint, reason: ReasonCode) -> BrokerError:
    if reason.value == _NO_QOS:
        return no_acknowledgements(endpoint)
    if reason.value not in _BAD_LOGIN:
        return BrokerError(f"{endpoint} refused the connection ({reason})", "See the broker's log.")
    who = f"of {endpoint.username}" if endpoint.username else "without a user name"
    return BrokerError(
        f"{endpoint} refused the login {who} ({reason})",
        f"Check mqtt.username, and the password in mqtt.password_file or {PASSWORD_VARIABLE}.",
    )


def denied(action: str, topic: str, reason: ReasonCode) -> BrokerError:
    remedy = _REMEDIES.get(reason.value, "")
    return DeniedError(f"the broker refused to let us {action} {topic} ({reason})", remedy)


def lost(endpoint: Endpoint, reason: ReasonCode | None = None) -> BrokerError:
    if reason is not None and reason.value == _TAKEN_OVER:
        return BrokerError(f"another client took our place at {endpoint}", SECOND_CONTROLLER)
    cause = f"the connection to {endpoint} was lost"
    if reason is None or reason.value <= _UNSPECIFIED:
        return BrokerError(cause)
    return BrokerError(f"{cause} ({reason})", _REMEDIES.get(reason.value, ""))
