"""The properties and the size of an MQTT 5 PUBLISH packet."""

from functools import cache

from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties


@cache
def properties_of(content_type: str | None) -> Properties | None:
    if not content_type:
        return None
    properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
    properties.ContentType = content_type
    return properties


def packet_bytes(topic: str, payload: bytes, content_type: str | None) -> int:
    """The size of a publish at QoS 1, as a broker's limit counts it."""
    topic_and_id = 2 + len(topic.encode()) + 2
    properties = 1 + (3 + len(content_type) if content_type else 0)
    body = topic_and_id + properties + len(payload)
    length_field = (body.bit_length() + 6) // 7
    return 1 + length_field + body
