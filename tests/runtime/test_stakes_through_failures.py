"""A real `run` and a real broker: what consumers learn when links, clocks and PCs fail."""

import shutil
import signal
from contextlib import ExitStack

import pytest

from table_controller import BettingWindow, Consumer, StakeError
from table_controller.client import presence
from table_controller.mqtt.keys import KEY_VARIABLE
from tests.support.broker import Cable, Mosquitto, Subscriber, wait_until
from tests.support.controller import AT_ONCE, Run, cli

KEY = {KEY_VARIABLE: "a key for these tests alone"}
NATURAL = ("9S", "2D", "KH", "5C")


@pytest.fixture
def pcs(tmp_path, broker):
    """Starts a table PC by its name. All have the same table.id."""
    with ExitStack() as stack:

        def start(name, settings=AT_ONCE, url=None):
            return stack.enter_context(Run(tmp_path / name, url or broker.url, settings, env=KEY))

        yield start


def send(broker, monkeypatch, *words):
    monkeypatch.setenv(KEY_VARIABLE, KEY[KEY_VARIABLE])
    return cli("send", *words, "--broker", broker.url).stdout.strip()


def next_status(consumer, wanted):
    while (message := consumer.receive(30)).topic != "status" or message.body["status"] != wanted:
        assert message.topic != "problem", message


def test_a_close_that_a_silent_link_swallows_holds_the_round(pcs, broker, heard):
    with Cable(broker.port) as cable:
        table = pcs("one", url=cable.url)
        table.type("round")
        heard.wait_event("round.opened")
        cable.go_silent()
        table.scan(*NATURAL)
        table.wait_output("close_unheard")
        cable.mend()
        table.type("cancel")
        assert heard.wait_event("round.cancelled")["data"]["reason"] == "close_unheard"
    assert not heard.events("round.result")


def test_a_close_that_the_broker_takes_is_no_incident(pcs, heard):
    table = pcs("one")
    table.type("round")
    heard.wait_event("round.opened")
    table.scan(*NATURAL)
    heard.wait_event("round.result")
    assert not heard.events("incident.opened")


def test_bets_follow_the_table_and_a_frozen_table_is_lost(pcs, broker, heard):
    table = pcs("one", {"rounds.betting_seconds": 600, "bets.banker.max": 100})
    with Consumer(broker.url) as consumer:
        window = BettingWindow(consumer, "table-1")
        table.type("round")
        wait_until(lambda: window.seconds_left)
        opened = heard.wait_event("round.opened")["data"]
        assert (window.check({"banker": 100}), opened["seconds"]) == (opened["round_id"], 600)
        with pytest.raises(StakeError, match="over the maximum of 100"):
            window.check({"banker": 60, "banker_no_commission": 60})

        rows = table.cli("export").stdout
        beats = len(heard.bodies("state"))
        wait_until(lambda: len(heard.bodies("state")) > beats)
        assert table.cli("export").stdout == rows

        table.process.send_signal(signal.SIGSTOP)
        next_status(consumer, "lost")
        assert window.seconds_left == 0
        table.process.send_signal(signal.SIGCONT)
        next_status(consumer, "online")


@pytest.fixture
def persistent(tmp_path):
    config = f"persistence true\npersistence_location {tmp_path}/\n{Mosquitto.OPEN}"
    with Mosquitto(tmp_path / "persistent", config) as broker:
        yield broker


def test_a_dead_tables_retained_online_does_not_keep_it_alive(persistent, tmp_path, monkeypatch):
    monkeypatch.setattr(presence, "MISSED_BEATS", 1.5)
    with Run(tmp_path, persistent.url, AT_ONCE, env=KEY):
        with Subscriber(persistent.url) as heard:
            heard.wait_for("state")
        persistent.process.send_signal(signal.SIGUSR1)  # save now
        wait_until((tmp_path / "mosquitto.db").exists)
        persistent.stop()
    persistent.start()
    with Subscriber(persistent.url) as heard, Consumer(persistent.url) as consumer:
        heard.wait_for("status", status="online")
        next_status(consumer, "lost")


def test_a_brokers_clean_stop_is_not_blamed_on_its_tables(persistent, tmp_path):
    with Run(tmp_path, persistent.url, AT_ONCE, env=KEY), Consumer(persistent.url) as consumer:
        next_status(consumer, "online")
        persistent.process.terminate()
        persistent.process.wait()
        persistent.start()
        while (message := consumer.receive(30)).topic != "status":
            assert message.topic != "problem", message
        assert message.body == {"status": "online"}


def test_a_spare_pc_ends_the_round_once_and_the_old_one_stays_out(pcs, broker, heard, monkeypatch):
    old = pcs("old")
    old.scan("9S", "2D", "CMD-VIDEO-LOST")
    round_id = heard.wait_for("state", card_change_due="video_lost")["round_id"]
    old.kill()
    heard.wait_for("status", status="lost")

    spare = pcs("spare")
    incident = heard.wait_event("incident.opened", kind="takeover")["data"]
    assert incident["round_id"] == round_id
    heard.wait_for("state", card_change_due="video_lost", phase="shuffling")
    assert send(broker, monkeypatch, "cancel", "--round", round_id) == "accepted"
    assert heard.wait_event("round.cancelled")["data"]["round_id"] == round_id
    assert "already cancelled" in send(broker, monkeypatch, "void", round_id)

    old.start(wait=False).wait_output("another PC has taken this table over")
    old.type("resume")
    old.scan("KH", "5C")
    old.wait_output("Not recorded, so not taken: a scan", count=2)
    old.kill()
    old.start(wait=False).wait_output("may not deal again")
    spare.type("shoe new-cards")
    heard.wait_event("shoe.started", new_cards=True)
    assert not heard.events("round.result")


def test_a_folder_that_was_put_back_from_a_copy_does_not_deal(pcs, heard, tmp_path):
    table = pcs("one")
    table.scan("9S", "2D")
    heard.wait_event("card.dealt", count=2)
    table.stop()
    shutil.copytree(table.data_dir, tmp_path / "copy")
    table.start().type("resume")
    heard.wait_event("round.resumed")
    table.scan("KH", "5C")
    heard.wait_for("state", winner="player")
    table.stop()
    shutil.rmtree(table.data_dir)
    shutil.copytree(tmp_path / "copy", table.data_dir)
    table.start(wait=False).wait_output("STOP DEALING.*put back from a copy")


def test_a_second_controller_with_the_same_id_stops_and_the_first_goes_on(
    pcs, heard, tmp_path, broker
):
    first = pcs("first")
    second = Run(tmp_path / "second", broker.url, AT_ONCE, env=KEY)
    try:
        second.start(wait=False).wait_output("another controller is running with this table.id")
    finally:
        second.__exit__()
    first.scan(*NATURAL)
    heard.wait_event("round.result")
    assert len({event["stream"] for event in heard.events()}) == 1
    assert {status["status"] for status in heard.bodies("status")} == {"online"}


def test_a_second_controller_also_stops_at_a_broker_that_retains_nothing(tmp_path):
    with (
        Mosquitto(tmp_path, f"retain_available false\n{Mosquitto.OPEN}") as broker,
        Run(tmp_path / "first", broker.url, AT_ONCE, env=KEY) as first,
        Run(tmp_path / "second", broker.url, AT_ONCE, env=KEY) as second,
    ):
        wait_until(lambda: "another controller is running" in first.output + second.output)


def test_play_goes_on_within_a_small_packet_limit_and_with_nothing_retained(tmp_path, monkeypatch):
    config = f"max_packet_size 2048\nretain_available false\n{Mosquitto.OPEN}"
    with (
        Mosquitto(tmp_path, config) as broker,
        Subscriber(broker.url) as heard,
        Run(tmp_path, broker.url, AT_ONCE, env=KEY) as table,
    ):
        for count in range(1, 13):
            table.scan(*(NATURAL if count % 2 else ("2H", "8S", "3C", "QD")))
            heard.wait_event("round.result", count)
        wait_until(lambda: "at most 2048 bytes" in heard.latest("status").get("warning", ""))
        assert heard.events("round.opened")[-1]["data"]["limits"]["tie"]["pays"] == {"win": "8"}
        table.scan("9S", "2D", "NR", "NR", "NR")
        wait_until(lambda: heard.latest("state")["incident"])
        assert send(broker, monkeypatch, "cancel") == "accepted"
        assert "Events wait" not in table.output


def test_a_spare_pc_finds_the_former_ones_state_at_whichever_broker_retains_it(
    pcs, broker, heard, tmp_path
):
    old = pcs("old")
    old.scan("9S", "2D")
    heard.wait_for("state", phase="dealing")
    old.stop()
    with Mosquitto(tmp_path) as other:
        pcs("spare", url=f"{other.url},{broker.url}").wait_output("takeover")
