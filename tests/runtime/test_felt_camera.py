import hashlib

import httpx

from table_controller.floor.program import Floor
from table_controller.journal.picture_store import load_picture
from tests.support.broker import wait_until
from tests.support.controller import Run
from tests.support.filmed_felt import cards_of, draw_hand, filmed_table
from tests.support.ports import free_port
from tests.support.stub_table import settings_of

PATIENT = {"rounds__witness_seconds": 30, "rounds__card_timeout_seconds": 30}


def hand_of(cards):
    return draw_hand(cards.split()[::-1])


def test_a_skipped_scan_is_caught_with_a_picture_and_a_true_hand_goes_out(tmp_path, broker):
    listen = f"127.0.0.1:{free_port()}"
    with filmed_table(tmp_path, broker, web__listen=listen, **PATIENT) as dealer:
        hand = hand_of("KS 3C 4D 4H 5S")  # without its KS, Banker has a natural 9
        dealer.deal(hand, "skipped scan")
        dealer.heard.wait_event("incident.opened", kind="witness_disagrees")
        seen = [{"device": "felt", "player": ["KS", "4D", "5S"], "banker": ["3C", "4H"]}]
        wait_until(lambda: dealer.heard.latest("state")["incident"]["witnesses"] == seen)
        last = [line for line in dealer.run.cli("export").stdout.splitlines() if "@felt" in line][
            -1
        ]
        jpeg = httpx.get(f"http://{listen}/picture", trust_env=False).content
        assert hashlib.sha256(jpeg).hexdigest() in last

        with Floor(settings_of(mqtt__url=broker.url), data_dir=tmp_path, any_port=True) as floor:
            address = f"{floor.url.rstrip('/')}/tables/table-1/picture"
            wait_until(lambda: httpx.get(address, trust_env=False).content == jpeg)

        assert dealer.settle(hand, results=1)
        result = dealer.heard.events("round.result")[0]["data"]
        assert [result["player"]["cards"], result["banker"]["cards"]] == cards_of(hand)
        assert result["checked_by"] == ["felt"]

        digest = hashlib.sha256(jpeg).hexdigest()
        assert wait_until(lambda: load_picture(dealer.run.data_dir, digest)) == jpeg
        assert digest in dealer.run.cli("export").stdout
        dealer.run.cli("history", "--round", 1, "--pictures", tmp_path / "out")
        assert jpeg in [path.read_bytes() for path in (tmp_path / "out").iterdir()]


def test_with_no_whole_deck_the_camera_stays_away_and_says_why(tmp_path, broker, heard):
    areas = {"player": [0, 0, 300, 200], "banker": [300, 0, 300, 200]}
    felt = {"driver": "felt-camera", "port": "0", "faces": tmp_path, **areas}
    with Run(tmp_path, broker.url, {f"devices.felt.{key}": felt[key] for key in felt}):
        assert "no learned deck" in heard.wait_event("device.disconnected")["data"]["reason"]


def test_the_disputed_picture_outlasts_a_sweep_and_a_restart(tmp_path, broker):
    listen = f"127.0.0.1:{free_port()}"

    def picture():
        return httpx.get(f"http://{listen}/picture", trust_env=False).content

    with filmed_table(tmp_path, broker, web__listen=listen, **PATIENT) as dealer:
        dealer.deal(hand_of("9S 3C KD 4H"), "wrong hand", at=3)
        dealer.heard.wait_event("incident.opened", kind="witness_disagrees")
        jpeg = wait_until(picture)
        wait_until(lambda: load_picture(dealer.run.data_dir, hashlib.sha256(jpeg).hexdigest()))
        dealer.sweep()
        dealer.run.kill()
        with Run(tmp_path, broker.url, dealer.settings):
            wait_until(lambda: picture() == jpeg)
