"""Writes the AsyncAPI document from the Structs that go on the wire.

python -m table_controller.mqtt.asyncapi > docs/asyncapi.json
"""

import json
from typing import Any

import msgspec

from table_controller.contract import events
from table_controller.contract.documents import StateDocument
from table_controller.game.roads import RoadsDocument
from table_controller.mqtt.signing import Command
from table_controller.mqtt.topics import CONTENT_TYPE, TABLE_ID, CommandReply, Status, Topics
from table_controller.settings.broker_url import DEFAULT_PREFIX

Schema = dict[str, Any]

_DOCUMENTS = {
    "state": StateDocument,
    "roads": RoadsDocument,
    "status": Status,
    "commands": Command,
    "replies": CommandReply,
}
_RETAINED = ("state", "roads", "status")
_TOPIC_MEANINGS = {
    "events": "Every event, in order. One that is delivered again is the same bytes.",
    "state": "What a screen needs now, as of the event that `stream` and `sequence` name.",
    "roads": "The five roads of the shoe in play. Columns and rows count from 0.",
    "status": "Whether the table is there.",
    "commands": "Requests to the table. All but `resend` are signed. `void` by number needs a "
    "`round_id`. Only the table may read this topic: `enter` can name a sealed card.",
    "replies": "The table's answers, matched to requests by `id`. A refusal of a repeat as "
    "expired, too many or busy does not say whether an earlier copy acted.",
    "resent": "The events that `resend` asked for, one a message.",
}

# The Structs say only `str`, to stay fast. These constraints are added by field name.
_CARD = {"pattern": "^[A2-9TJQK][SHDC]$"}
_DECIMAL = {"pattern": r"^-?[0-9]+(\.[0-9]+)?$"}
_TIME = {"format": "date-time"}
_FORMS: dict[str, Schema] = {
    **dict.fromkeys(("card", "cards"), _CARD),
    **dict.fromkeys(("payouts", "pays", "min", "max"), _DECIMAL),
    **dict.fromkeys(("time", "closes_at", "opened_at", "card_change_at", "expires"), _TIME),
    "sequence": {"pattern": "^[0-9]{12}$"},
    "specversion": {"const": "1.0"},
    "signature": {"pattern": "^[0-9a-fA-F]{64}$"},
}


def document() -> Schema:
    messages = {
        name: _message(name, kind, _event_schema(name, kind))
        for name, kind in events.BY_TYPE.items()
    }
    for topic, shape in _DOCUMENTS.items():
        messages[topic] = _message(topic, shape, _ref(f"components/schemas/{shape.__name__}"))
        messages[topic]["summary"] = _TOPIC_MEANINGS[topic]
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "table-controller",
            "version": "1",
            "description": "What a baccarat table publishes and accepts. Addresses start with "
            f"the setting `mqtt.prefix`, here `{DEFAULT_PREFIX}`. Later releases may add fields, "
            "event types and fixed words, such as kinds and reasons: expect unknown ones.",
        },
        "defaultContentType": "application/json",
        "servers": {
            "embedded": {
                "host": "127.0.0.1:1883",
                "protocol": "mqtt",
                "description": "The broker that `run` starts when no other is set.",
            }
        },
        "channels": {topic: _channel(topic) for topic in Topics._fields},
        "operations": {topic: _operation(topic) for topic in Topics._fields},
        "components": {
            "parameters": {"table": {"description": f"The table's id: `{TABLE_ID.pattern}`."}},
            "messages": messages,
            "schemas": _schemas(),
        },
    }


def _ref(path: str) -> Schema:
    return {"$ref": f"#/{path}"}


def _channel(topic: str) -> Schema:
    names = [topic] if topic in _DOCUMENTS else list(events.BY_TYPE)
    return {
        "address": f"{DEFAULT_PREFIX}/{{table}}/{topic}",
        "description": _TOPIC_MEANINGS[topic],
        "parameters": {"table": _ref("components/parameters/table")},
        "messages": {name: _ref(f"components/messages/{name}") for name in names},
    }


def _operation(topic: str) -> Schema:
    """`send` and `receive` are from the table's point of view."""
    operation: Schema = {
        "action": "receive" if topic == "commands" else "send",
        "channel": _ref(f"channels/{topic}"),
        "bindings": {"mqtt": {"qos": 1, "retain": topic in _RETAINED, "bindingVersion": "0.2.0"}},
    }
    if topic == "commands":
        operation["reply"] = {"channel": _ref("channels/replies")}
    return operation


def _message(name: str, kind: type, payload: Schema) -> Schema:
    message: Schema = {"name": name, "summary": kind.__doc__, "payload": payload}
    if name in events.BY_TYPE:
        message["contentType"] = CONTENT_TYPE
    return message


def _event_schema(name: str, kind: type) -> Schema:
    own = {"type": {"const": name}, "data": _ref(f"components/schemas/{kind.__name__}")}
    return {"allOf": [_ref("components/schemas/Event"), {"type": "object", "properties": own}]}


def _schemas() -> Schema:
    kinds = [events.Event, *events.BY_TYPE.values(), *_DOCUMENTS.values()]
    _, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    del schemas["Data"]
    envelope = schemas["Event"]["properties"]
    envelope["data"] = {"type": "object"}
    for optional in ("time", "chainhead"):  # left out when there is none, never null
        envelope[optional] = {"type": "string"}
    for schema in schemas.values():
        for name, field in schema["properties"].items():
            _give_form(field, _FORMS.get(name, {}))
    return schemas


def _give_form(schema: Schema, form: Schema) -> None:
    """Adds the constraint to every string in a field, also within lists and mappings."""
    if schema.get("type") == "string":
        schema.update(form)
    inner = [*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")]
    for part in filter(None, inner):
        _give_form(part, form)


def text() -> str:
    return json.dumps(document(), indent=1) + "\n"


if __name__ == "__main__":
    print(text(), end="")
