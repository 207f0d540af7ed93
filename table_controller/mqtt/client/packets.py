"""What a publish carries besides its topic and payload, and how large that makes it."""

from functools import cache

from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties


class _Packed(Properties):
    """paho would pack its properties again for each message, which is slow."""

    def __init__(self, content_type: str | None) -> None:
        super().__init__(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        if content_type:
            self.ContentType = content_type
        vars(self)["packed"] = super().pack()  # type: ignore[no-untyped-call]

    def pack(self) -> bytes:
        packed: bytes = vars(self)["packed"]
        return packed


@cache
def properties_of(content_type: str | None) -> _Packed:
    return _Packed(content_type)


def packet_bytes(topic: str, payload: bytes, content_type: str | None) -> int:
    """The size of an MQTT 5 publish at QoS 1, as a broker's limit counts it."""
    topic_and_id = 2 + len(topic.encode()) + 2
    body = topic_and_id + len(properties_of(content_type).pack()) + len(payload)
    length_field = (body.bit_length() + 6) // 7
    return 1 + length_field + body
