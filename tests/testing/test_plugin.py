import subprocess
import sys
import time

import pytest

from table_controller import Consumer, InputError
from table_controller.client import sender
from table_controller.client.sender import send_command
from table_controller.contract.times import parse_time
from table_controller.settings.loading import Layers

THEIR_TESTS = """
import sys

def test_it_costs_nothing_until_it_is_used():
    ours = {name for name in sys.modules if name.startswith("table_controller.")}
    assert ours == {"table_controller.testing", "table_controller.testing.plugin"}

def test_both_fixtures_work_beside_our_own_drivers(replay_log, live_table):
    import drivers
    assert drivers.OURS
    assert replay_log("day.log").rounds[0].winner == "player"
    assert live_table.play("a tie")["data"]["winner"] == "tie"
    assert not {"simulators", "cv2", "numpy", "starlette", "uvicorn"} & set(sys.modules)
"""


def test_the_plugin_works_in_a_project_with_its_own_drivers_folder(tmp_path):
    for folder in ("drivers", "simulators", "tests"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "__init__.py").write_text("OURS = True")
    (tmp_path / "tests/test_server.py").write_text(THEIR_TESTS)
    (tmp_path / "tests/day.log").write_text("9S 2D KH 5C")
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "2 passed" in done.stdout, done.stdout


def test_we_do_not_hide_a_drivers_folder_that_has_no_init_file(tmp_path):
    (tmp_path / "drivers").mkdir()
    (tmp_path / "drivers/wallet.py").touch()
    assert subprocess.call([sys.executable, "-c", "import drivers.wallet"], cwd=tmp_path) == 0


def test_a_listener_hears_all_that_the_table_plays(live_table):
    with Consumer(live_table.url, from_start=True) as consumer:
        opened = live_table.open_round()
        assert live_table.state["phase"] == "betting"
        result = live_table.play("Banker wins with a pair")["data"]
        heard = consumer.events(timeout=20)
        assert [next(heard) for _ in live_table.events] == live_table.events
    assert (result["winner"], result["round_id"]) == ("banker", opened["data"]["round_id"])
    assert result["banker"]["pair"]


@pytest.mark.table_settings(
    {"game.burn": "scanned", "cards.codes": "numbered", "game.scan_order": "by-hand"}
)
def test_outcomes_are_as_asked(live_table):
    assert live_table.play("Banker wins on 6")["data"]["payouts"]["banker_no_commission"] == "0.5"
    assert live_table.play("a perfect pair")["data"]["payouts"]["perfect_pair"] == "25"
    assert live_table.play("player pair and banker pair")["data"]["payouts"]["banker_pair"] == "11"
    result = live_table.play("Player wins with a natural 9 and no pair")["data"]
    assert (result["natural"], result["player"]["total"], result["banker"]["pair"]) == (
        True,
        9,
        None,
    )
    with pytest.raises(InputError, match="not understood"):
        live_table.play("a royal flush")


def test_trouble_can_be_asked_for_and_settled_over_mqtt(live_table):
    assert live_table.play("a cancelled round")["type"] == "round.cancelled"
    assert live_table.play("a voided result")["type"] == "round.voided"
    assert live_table.play("an overdraw")["data"]["kind"] == "overdraw"
    with pytest.raises(InputError, match="held"):
        live_table.play()
    live_table.command("resume")
    incident = live_table.play("a defective barcode")["data"]
    assert incident["kind"] == "defective_barcode"
    reply = send_command(
        Layers().settings(),
        live_table.table_id,
        "cancel",
        sender="server",
        incident=incident["incident"],
        url=live_table.url,
        key=live_table.key.encode(),
    )
    assert reply.accepted
    assert live_table.play()["data"]["shoe"] == 2


@pytest.mark.parametrize(
    ("clock", "seconds", "accepted"),
    [("table", 30, True), ("wall", 30, True), ("wall", -30, False), ("table", 600, False)],
)
def test_a_command_may_be_dated_by_either_clock_after_a_skip(
    live_table, monkeypatch, clock, seconds, accepted
):
    live_table.wait(3600)
    lead = parse_time(live_table.state["time"]) / 1000 - time.time()
    monkeypatch.setattr(sender, "LIFE_SECONDS", seconds - (lead if clock == "wall" else 0))
    settings = Layers.read(None, [f"mqtt.url={live_table.url}"]).settings()
    reply = send_command(settings, "table-1", "round", sender="ana", key=live_table.key.encode())
    assert reply.accepted == accepted


def test_it_plays_on_past_the_end_of_a_shoe(live_table):
    assert [live_table.play()["data"]["shoe"] for _ in range(100)][-1] == 2


def test_an_earlier_shoes_result_can_be_voided_once(live_table):
    round_id = live_table.play()["data"]["round_id"]
    live_table.command("shoe")
    live_table.play()
    live_table.command(f"void {round_id}")
    assert live_table.events[-1]["type"] == "round.voided"
    with pytest.raises(InputError, match="already voided"):
        live_table.command(f"void {round_id}")


def test_an_id_acts_once_and_is_refused_for_another_command(live_table, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda length: "a" * length * 2)
    settings = Layers.read(None, [f"mqtt.url={live_table.url}"]).settings()
    replies = [
        send_command(settings, "table-1", text, sender="ana", key=live_table.key.encode())
        for text in ("dealer Mia", "dealer Noor", "dealer Mia")
    ]
    assert [reply.accepted for reply in replies] == [True, False, True]
    assert [event["type"] for event in live_table.events].count("dealer.changed") == 1
