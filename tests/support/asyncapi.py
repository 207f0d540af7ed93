"""Validates a message against docs/asyncapi.json, as a studio's own tools would."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path

from jsonschema import Draft7Validator, FormatChecker

FILE = Path(__file__).parents[2] / "docs" / "asyncapi.json"
_formats = FormatChecker(())


@_formats.checks("date-time", raises=ValueError)
def _is_time(value):
    return not isinstance(value, str) or datetime.fromisoformat(value).tzinfo is not None


def validate(topic, body):
    _validator(topic, body["type"] if topic in ("events", "resent") else topic).validate(body)


@cache
def _validator(topic, name):
    document = json.loads(FILE.read_text())

    def resolved(node):
        if isinstance(node, list):
            return [resolved(each) for each in node]
        if not isinstance(node, dict):
            return node
        if "$ref" not in node:
            return {key: resolved(value) for key, value in node.items()}
        target = document
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        return resolved(target)

    payload = resolved(document["channels"][topic]["messages"][name])["payload"]
    return Draft7Validator(payload, format_checker=_formats)
