import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from cloudevents.core.formats.json import JSONFormat
from jsonschema import ValidationError

from simulators.faults import Faults
from table_controller import replay
from table_controller.client.sender import send_command
from table_controller.contract.events import BY_TYPE
from table_controller.game.roads import ShoeResult, roads_document
from table_controller.mqtt import asyncapi
from table_controller.mqtt.topics import Topics
from table_controller.simulation.virtual import VirtualTable
from tests.support.asyncapi import FILE, validate
from tests.support.broker import wait_until
from tests.support.controller import AT_ONCE, Run
from tests.support.stub_table import settings_of

NODE_MODULES = Path(sys.prefix) / "node_modules"
SET_UPS = [
    {"bets__tie__min": "0.5", "bets__tie__max": "1e3", "bets__tie__pays": "1e1"},
    {"rounds__early_cards": "seal", "game__burn": "first-card", "game__after_cut": "one-more"},
    {"rounds__open": "first-card", "game__burn": "scanned", "game__decks": 2},
    {"devices__shoe__driver": "angel-eye"},
]


def as_sent(struct):
    return json.loads(msgspec.json.encode(struct))


def check_event(line):
    body = json.loads(line)
    validate("events", body)
    event = JSONFormat().read(None, line)
    assert (event.get_id(), event.get_type()) == (body["id"], body["type"])
    assert (event.get_extension("sequence"), event.get_data()) == (body["sequence"], body["data"])
    return body["type"]


def test_the_document_is_current():
    remedy = "run: python -m table_controller.mqtt.asyncapi > docs/asyncapi.json"
    assert json.loads(FILE.read_text()) == as_sent(asyncapi.document()), remedy


def test_the_asyncapi_parser_accepts_it_and_would_refuse_a_broken_one():
    if not (shutil.which("node") and (NODE_MODULES / "@asyncapi" / "parser").is_dir()):
        pytest.skip(f"run: npm install --prefix {sys.prefix} --no-save @asyncapi/parser@3")
    output = subprocess.check_output(
        ["node", Path(__file__).with_name("parse_asyncapi.cjs")],
        input=json.dumps([FILE.read_text(), '{"asyncapi": "3.0.0", "info": {}}']).encode(),
        env=os.environ | {"NODE_PATH": str(NODE_MODULES)},
    )
    parsed, broken = json.loads(output)
    assert parsed["problems"] == []
    assert parsed["addresses"] == list(Topics.of("studio/v1", "{table}"))
    assert set(BY_TYPE) < set(parsed["messages"])
    assert broken["problems"]


def test_all_that_the_fault_campaign_emits_fits_and_reads_as_cloudevents():
    seen = set()
    for seed, values in enumerate(SET_UPS):
        table, instructions = VirtualTable(settings_of(**values), seed, Faults(0.5)), set()
        for beat in table.play(90):
            seen.update(check_event(msgspec.json.encode(event)) for event in beat.events)
            state = table.look()
            if (state.phase, state.instruction) not in instructions:
                instructions.add((state.phase, state.instruction))
                validate("state", as_sent(state))
    hand, witness = ["9S", "2H", "KD", "3C"], "!set devices.shoe.role=witness"
    for log in (
        ["!dealer ana", "!close", "!open", *hand, "!void 1", "!undo", "!note a spill", "!reload"],
        [witness, *hand, "!confirm"],
        [witness, "!set rounds.witness=report", *hand, *hand],
        ["!set rounds.confirm=never", *(rank + "S" for rank in "A23456789TJQK"), "AH", "2H", "3H"],
    ):
        seen.update(check_event(json.dumps(event)) for event in replay(log).events)
    assert seen == set(BY_TYPE)


def test_roads_fit_from_a_leading_tie_to_a_full_shoe():
    winners = ["tie", *["banker"] * 8, *["player", "banker", "player", "tie"] * 18]
    for count in (0, 1, 2, len(winners)):
        results = [ShoeResult(winner, 7, False, True) for winner in winners[:count]]
        validate("roads", as_sent(roads_document(1, results)))


def test_every_topic_of_a_live_table_fits(tmp_path, broker, heard):
    settings = settings_of(mqtt__url=broker.url)
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan("9S", "2H", "KD", "3C")
        heard.wait_for("state", winner="player")
        for text in ("end-shoe", "confirm", "resend 1 5"):
            send_command(settings, "table-1", text, sender="ana")
        wait_until(lambda: heard.bodies("resent"))
    heard.wait_for("status", status="lost")
    assert heard.wait_event("shoe.ended")["chainhead"]
    assert {message.topic for message in heard.messages} == set(Topics.of("studio/v1", "table-1"))
    for message in heard.messages:
        validate(message.topic.rpartition("/")[2], json.loads(message.payload))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda event: event.update(sequence="8"),
        lambda event: event.update(time="noon"),
        lambda event: event["data"].pop("round_id"),
        lambda event: event["data"].update(winner="house"),
        lambda event: event["data"]["player"]["cards"].append("10H"),
        lambda event: event["data"]["payouts"].update(banker=0.95),
    ],
)
def test_the_schemas_refuse_a_spoiled_result(spoil):
    event = replay(["9S", "2H", "KD", "3C"]).events[-1]
    validate("events", event)
    spoil(event)
    with pytest.raises(ValidationError):
        validate("events", event)
