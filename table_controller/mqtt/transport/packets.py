"""What a publish carries besides its topic and payload: its size, and how to pass over it."""

from functools import cache

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties, VariableByteIntegers

_QOS_BITS, _QOS_1 = 0b110, 0b010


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


class QuickClient(Client):
    """paho spends most of a message's time on unpacking properties, which we never read."""

    def _handle_publish(self) -> MQTTErrorCode:
        flags, packet = self._in_packet["command"], self._in_packet["packet"]
        if self.protocol != MQTTProtocolVersion.MQTTv5 or flags & _QOS_BITS != _QOS_1:
            return super()._handle_publish()
        topic_end = 2 + int.from_bytes(packet[:2])
        id_end = topic_end + 2
        length, digits = VariableByteIntegers.decode(packet[id_end : id_end + 4])  # type: ignore[no-untyped-call]
        message = MQTTMessage(int.from_bytes(packet[topic_end:id_end]), bytes(packet[2:topic_end]))
        message.payload, message.retain = bytes(packet[id_end + digits + length :]), bool(flags & 1)
        if self.on_message:
            self.on_message(self, None, message)
        return self._send_puback(message.mid)


@cache
def properties_of(content_type: str | None) -> _Packed:
    return _Packed(content_type)


def packet_bytes(topic: str, payload: bytes, content_type: str | None) -> int:
    """The size of an MQTT 5 publish at QoS 1, as a broker's limit counts it."""
    topic_and_id = 2 + len(topic.encode()) + 2
    body = topic_and_id + len(properties_of(content_type).pack()) + len(payload)
    length_field = (body.bit_length() + 6) // 7
    return 1 + length_field + body
