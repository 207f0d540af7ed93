"""What a broker's URL and a topic prefix look like. Errors never repeat the URL."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

EMBEDDED = "embedded"
DEFAULT_PREFIX = "studio/v1"
PORTS = {"mqtt": 1883, "mqtts": 8883}


class BrokerUrl(NamedTuple):
    host: str
    port: int
    tls: bool = False
    username: str | None = None


def parse_broker_url(url: str) -> BrokerUrl:
    """`embedded` is where a `run` on this PC has its own broker. Raises ValueError."""
    if url == EMBEDDED:
        return BrokerUrl("127.0.0.1", PORTS["mqtt"])
    if ":" in url.split("://", 1)[-1].rpartition("@")[0]:
        raise ValueError(
            "a password in the URL would show in process lists. "
            "Put it in mqtt.password_file or TABLE_CONTROLLER_MQTT_PASSWORD"
        )
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", PORTS[parts.scheme] if parts.port is None else parts.port
        host.encode("idna")
        if parts.scheme not in PORTS or not port or not re.fullmatch(r"[\w.:%-]+", host):
            raise ValueError
    except (ValueError, KeyError):
        raise ValueError("a broker is written mqtt://host:port or mqtts://host:port") from None
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError("a broker's URL ends with its port. Topics are set by mqtt.prefix")
    return BrokerUrl(host, port, parts.scheme == "mqtts", unquote(parts.username or "") or None)


def parse_prefix(prefix: str) -> str:
    """Raises ValueError."""
    prefix = prefix.rstrip("/")
    if not (re.fullmatch(r"[^$+#][^+#]{0,199}", prefix) and prefix.isprintable()):
        raise ValueError("a prefix has 1 to 200 characters, with no + or #, and no $ at its start")
    return prefix
