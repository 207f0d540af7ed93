import json
import re
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

import table_controller
from table_controller.contract import documents, events
from table_controller.table.commands.vocabulary import COMMANDS
from table_controller.table.doubts import DOUBTS
from table_controller.words import CATALOGUE, ENGLISH, entries_of, phrase, refusal, say
from tests.support.dealing import Dealing
from tests.support.rulebook import IN_TROUBLE

SOURCE = Path(table_controller.__file__).parent
KEYS = {re.sub("_(one|other|console)$", "", key) for key in CATALOGUE} | CATALOGUE.keys()


def test_no_key_stands_in_two_files():
    files = [json.loads(file.read_bytes()) for file in ENGLISH.glob("*.json")]
    counts = Counter(key for file in files for key, _ in entries_of(file))
    assert [key for key, count in counts.items() if count > 1] == []


def test_every_key_that_the_source_or_an_entry_names_is_there():
    files = [file for file in SOURCE.rglob("*") if file.suffix in (".py", ".js", ".html")]
    text = "".join(file.read_text("utf-8") for file in files) + " ".join(CATALOGUE.values())
    named = set(re.findall(r'(?:\b(?:say|phrase|sentence)\(|data-say=)"([\w.-]+)"', text))
    named |= {f"refusal.{code}" for code in re.findall(r'\brefusal\(\s*"(\w+)"', text)}
    named |= set(re.findall(r"\$t\(([a-z][\w.]+)\)", text))
    assert len(named) > 200
    assert named - KEYS == set()


@pytest.mark.parametrize(
    ("section", "names"),
    [
        ("prompt", get_args(documents.Prompt)),
        ("notice", get_args(documents.NoticeCode)),
        ("incident_title", get_args(events.IncidentKind)),
        ("incident_meaning", get_args(events.IncidentKind)),
        ("doubt_meaning", get_args(events.Doubt)),
        ("change_reason", get_args(events.ChangeReason)),
        ("shoe_end", get_args(events.ShoeEndReason)),
        ("suspicion", get_args(events.SuspectReason)),
        ("rejection", get_args(events.RejectReason)),
        ("event", events.BY_TYPE),
        ("command", COMMANDS),
        ("command_help", COMMANDS),
        ("question", [f"{row.asks}.ask" for row in DOUBTS.values()]),
    ],
)
def test_every_fixed_word_has_its_entry(section, names):
    assert {f"{section}.{name}" for name in names} - KEYS == set()


def test_facts_are_spelt_by_their_form_and_stay_text():
    assert say("both_hands", player=["TH", None], banker=[]) == "Player 10♥ ?, Banker nothing"
    assert say("floor.tables", count=1) == "1 table"
    assert say("incident.manual.what", by="{{by}} $t(back)").endswith("by {{by}} $t(back).")
    fault = phrase("status.controller_fault", error="KeyError")
    assert str(refusal("table_stopped", fault=fault.as_fact)) == str(fault)


@pytest.mark.parametrize("stage", [each for kind in IN_TROUBLE.values() for each in kind.values()])
def test_an_incidents_message_follows_from_its_code_and_args_alone(stage):
    floor = stage()
    for told in (floor.state["incident"], floor.all("incident.opened")[-1]):
        parts = [
            say(f"incident.{told['code']}.{part}", **told["args"]) for part in ("what", "advice")
        ]
        assert " ".join(parts) == told["message"]
        assert "incident." not in told["message"]


def test_an_overdraw_names_the_result_in_question_and_a_refusal_its_facts():
    floor = Dealing({"rounds.open": "dealer"}).play().scan("4H")
    assert floor.state["incident"]["args"]["round_id"] == floor.all("round.result")[0]["round_id"]
    floor.say("void t.s.1.7")
    refused = floor.all("command.refused")[0]
    assert (refused["code"], refused["args"]) == ("no_result", {"round": 7})
