"""`send` and signed commands against a real `run`."""

import json
import time

import pytest

from benchmarks.soak.skewed import WallClock
from table_controller.client.sender import send_command
from table_controller.contract.times import format_time
from table_controller.mqtt.keys import KEY_VARIABLE
from table_controller.mqtt.signing import Command, sign
from tests.support.broker import Subscriber, wait_until
from tests.support.controller import AT_ONCE, Run, cli
from tests.support.stub_table import settings_of
from tests.support.studio_broker import StudioBroker, password_of

KEY = "the-sesame-of-the-pit"


def test_send_finds_the_key_that_run_made_and_the_journal_says_who_sent(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan("9S", "2H", "KD", "NR", "NR", "NR")
        wait_until(lambda: (heard.latest("state") or {}).get("incident"))
        stale = cli("send", "enter", "4c", "--broker", broker.url, "--round", "an-earlier-one")
        assert (stale.returncode, stale.stdout[:9]) == (1, "refused: ")
        sent = cli("send", "enter", "3c", "--broker", broker.url, "--sender", "ana")
        assert (sent.returncode, sent.stdout, sent.stderr) == (0, "accepted\n", "")
        assert heard.wait_event("round.result")["data"]["banker"]["cards"] == ["2H", "3C"]
        heard.wait_event("card.dealt", card="3C", entered_by="ana (key local)")
        assert "ana (key local)" in table.cli("export").stdout
    unknown = cli("send", "cancle", "--broker", broker.url)
    assert (unknown.returncode, unknown.stdout) == (2, "")
    assert "Did you mean cancel?" in unknown.stderr


def test_a_void_by_number_does_not_reach_into_the_next_shoe(tmp_path, broker, heard):
    with Run(tmp_path, broker.url, AT_ONCE) as table:
        table.scan("9S", "2H", "KD", "3C")
        seen = heard.wait_event("round.result")["data"]["round_id"]
        table.scan("CMD-SHOE", "9S", "2H", "KD", "3C")
        heard.wait_for("state", shoe=2, winner="player")
        late = cli("send", "void", "1", "--broker", broker.url, "--round", seen)
        assert late.stdout == "refused: it was meant for another round\n"
        assert cli("send", "void", "1", "--broker", broker.url).stdout == "accepted\n"
        assert heard.wait_event("round.voided")["data"]["shoe"] == 2


def test_a_repeated_command_acts_once_also_across_a_kill(tmp_path, broker, heard):
    expires = format_time(int(time.time() + 200) * 1000)
    command = Command(id="a", table="table-1", sender="ana", command="dealer bo", expires=expires)
    with Run(tmp_path, broker.url, AT_ONCE, env={KEY_VARIABLE: KEY}) as table:
        for count in (1, 2, 3):
            heard.wait_event("device.connected", count=max(1, count - 1))
            heard.publish("studio/v1/table-1/commands", sign(command, KEY.encode()))
            wait_until(lambda count=count: len(heard.bodies("replies")) == count)
            table.type(f"dealer other-{count}")
            heard.wait_event("dealer.changed", dealer=f"other-{count}")
            if count == 2:
                table.kill()
                table.start()
    assert [reply["accepted"] for reply in heard.bodies("replies")] == [True] * 3
    changes = {event["id"]: event["data"]["dealer"] for event in heard.events("dealer.changed")}
    assert list(changes.values()) == ["bo", "other-1", "other-2", "other-3"]


def test_no_answer_gives_a_sealed_card_away(tmp_path, broker, heard, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    sealing = {"rounds.early_cards": "seal", "rounds.betting_seconds": 600}
    settings = settings_of(mqtt__url=broker.url)
    with Run(tmp_path, broker.url, sealing) as table:
        heard.wait_event("device.connected")
        table.scan("CMD-ROUND", "QH", "CMD-DEALER-BO")
        heard.wait_for("state", phase="betting", dealer="BO")
        for text in ("enter 2S", "confirm", "undo", "rescan", "resend 1 99", "pause", "resume"):
            send_command(settings, "table-1", text, sender="ana")
        wait_until(lambda: len(heard.bodies("replies")) >= 7 and heard.bodies("resent"))
    assert not any(b"QH" in message.payload for message in heard.messages)


def test_the_video_key_cannot_cancel_and_no_secret_is_written_down(tmp_path):
    for name in ("pit", "video"):
        (tmp_path / name).write_text(f"the-sesame-of-the-{name}")
    keys = {"keys.pit.file": tmp_path / "pit", "keys.pit.role": "manager"}
    keys["keys.video.file"] = tmp_path / "video"
    with StudioBroker(tmp_path) as studio:
        login = {key.replace("__", "."): value for key, value in studio.settings("table-1").items()}
        floor = settings_of(mqtt__url=studio.url, **studio.settings("floor"))

        def log_in(client):
            client.tls_set(studio.certs / "ca.crt")
            client.username_pw_set("floor", password_of("floor"))

        def send(text, name):
            key = f"the-sesame-of-the-{name}".encode()
            return send_command(floor, "table-1", text, sender=name, key=key)

        with (
            Subscriber(studio.url, prepare=log_in) as heard,
            Run(tmp_path, studio.url, AT_ONCE | keys | login) as table,
        ):
            table.scan("9S")
            heard.wait_for("state", round=1)
            assert "manager" in send("cancel", "video").reason
            assert "signature" in send("cancel", "stranger").reason
            assert send("video-lost", "video").accepted
            assert send("cancel", "pit").accepted
            assert heard.wait_event("round.cancelled")["data"]["by"] == "pit (key pit)"
            assert table.stop() == 0
            export = table.cli("export").stdout
    assert "turned away: its signature" in export
    written = [path.read_bytes() for path in table.data_dir.iterdir()]
    written += [(export + table.output + json.dumps(heard.events())).encode()]
    assert not any(b"sesame" in content for content in written)


@pytest.mark.parametrize(("seconds", "words"), [(40, "ahead of"), (-40, "behind")])
def test_a_table_whose_clock_is_off_is_obeyed_with_a_warning(tmp_path, broker, seconds, words):
    table = Run(tmp_path, broker.url, AT_ONCE)
    WallClock(table, tmp_path / "clock", seconds)
    with table:
        sent = cli("send", "pause", "--broker", broker.url)
    assert (sent.returncode, sent.stdout) == (0, "accepted\n")
    assert f"clock is 40 seconds {words} this PC's" in sent.stderr
