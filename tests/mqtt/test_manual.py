"""The manual's pages on MQTT say what the code does."""

import json
import re
import subprocess
import threading
from pathlib import Path

import msgspec

import table_controller
from table_controller.client.consumer import Consumer
from table_controller.contract.documents import StateDocument
from table_controller.contract.events import BY_TYPE, MaybeOfRound, OfRound
from table_controller.mqtt.signing import Command, is_signed_with
from tests.support.asyncapi import validate
from tests.support.broker import wait_until

DOCS = Path(__file__).parents[2] / "docs"
PAGE = "".join(
    (DOCS / f"{name}.md").read_text("utf-8") for name in ("mqtt", "delivery", "commands")
)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def rows(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n#")[0]
    return [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]


def names(cell):
    return re.findall("`(.*?)`", cell)


def test_the_worked_signature_is_what_openssl_gives_and_a_table_accepts():
    [message] = [block for block in blocks("json") if "signature" in block]
    [script] = [block for block in blocks("sh") if "dgst" in block]
    command = msgspec.json.decode(message, type=Command)
    assert subprocess.check_output(["sh", "-c", script], text=True).split()[-1] == command.signature
    assert is_signed_with(command, script.split()[-1].encode())


def test_every_example_message_fits_its_schema():
    topics = ["events", "commands", "commands", "replies"]
    for topic, block in zip(topics, blocks("json"), strict=True):
        validate(topic, json.loads(block))


def test_every_event_is_listed_with_all_its_fields():
    listed = {}
    for name, mark, data, _ in rows("Events"):
        kind = BY_TYPE[names(name)[0]]
        assert ("●" in mark, "○" in mark) == (
            issubclass(kind, OfRound),
            issubclass(kind, MaybeOfRound),
        )
        listed[kind.TYPE] = {*names(data), *(OfRound.__struct_fields__ if mark.strip() else ())}
    assert listed == {name: {*kind.__struct_fields__} for name, kind in BY_TYPE.items()}


def test_every_field_of_the_state_is_listed():
    listed = {name for fields, _ in rows("State") for name in names(fields)}
    assert listed == {*StateDocument.__struct_fields__}


def test_the_consumer_example_prints_a_result(broker, heard, capsys, monkeypatch):
    made = []

    def remembered(*arguments, **options):
        made.append(Consumer(*arguments, **options))
        return made[0]

    monkeypatch.setattr(table_controller, "Consumer", remembered, raising=False)
    example, positions = {}, {}
    exec(blocks("python")[0], example)
    thread = threading.Thread(target=example["print_results"], args=(broker.url, positions))
    thread.start()
    wait_until(lambda: heard.publish("studio/v1/table-1/events", blocks("json")[0]) or positions)
    made[0].close()
    thread.join()
    assert capsys.readouterr().out == "table-1.5f0c2a9e41b7d368.1.1 banker\n"
    assert positions == {"table-1": ("5f0c2a9e41b7d368", 11)}
