import json
import socket
import threading
import time
import urllib.request

import pytest

from table_controller.contract.requests import Request
from table_controller.errors import InputError
from table_controller.journal.writer import Journal
from table_controller.mqtt.publisher.succession import Displaced
from table_controller.runtime.controller import DISPLACED_NOTE, Controller
from table_controller.words import phrase
from tests.support.broker import PATIENCE, Subscriber, wait_until
from tests.support.journal import PLAYER_NATURAL, Dealer, settings_of
from tests.support.ports import free_port


def test_with_no_settings_it_brings_its_own_broker_and_display_and_leaves_nothing_behind(tmp_path):
    threads = set(threading.enumerate())
    with Controller(settings_of(), tmp_path, any_port=True) as table:
        with Subscriber(table.broker_url) as studio:
            assert table.submit(Request("round", "anna", False)).result(PATIENCE).accepted
            studio.wait_event("round.opened")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(table.display_url) as page:
            assert page.status == 200
    wait_until(lambda: set(threading.enumerate()) <= threads, "its threads to end")


def test_it_starts_with_neither_broker_nor_scanner_and_says_what_is_missing(tmp_path, caplog):
    pairs = (f"mqtt.url=mqtt://127.0.0.1:{free_port()}", f"devices.a.port={tmp_path}/tty")
    with Controller(settings_of(*pairs, "web.listen=off"), tmp_path) as table:
        assert "broker" in table.submit(Request("round", "anna", False)).result(PATIENCE).reason
        assert json.loads(table.latest().state)["devices"] == {"a": False}
    assert "Events wait in the journal" in caplog.text


def test_a_display_address_that_was_chosen_and_is_taken_is_an_error_that_frees_all(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        settings = settings_of(f"web.listen={address}", f"mqtt.url=mqtt://{address}")
        with pytest.raises(InputError, match=r"web\.listen"), Controller(settings, tmp_path):
            pass
    Journal(tmp_path, "table-1").close()


def test_it_says_when_settings_wait_for_the_next_shoe(tmp_path, caplog):
    with Dealer(tmp_path, now=int(time.time() - 60) * 1000) as dealer:
        dealer.deal(*PLAYER_NATURAL)
    away = (f"mqtt.url=mqtt://127.0.0.1:{free_port()}", "web.listen=off")
    for pays, waits in ((8, False), (9, True)):
        with Controller(settings_of(*away, f"bets.tie.pays={pays}"), tmp_path):
            assert ("wait for the next shoe" in caplog.text) == waits


def test_a_displaced_folder_is_marked_and_a_failure_to_mark_it_is_logged(tmp_path, caplog):
    settings = settings_of(f"mqtt.url=mqtt://127.0.0.1:{free_port()}", "web.listen=off")
    verdict = Displaced(phrase("status.taken_over", stream="spare"), for_good=True)
    with Controller(settings, tmp_path) as table:
        (tmp_path / DISPLACED_NOTE).mkdir()
        table._step_down(verdict)
        assert f"Cannot write {tmp_path / DISPLACED_NOTE}" in caplog.text
        wait_until(lambda: table.latest().fault == verdict.why)
        (tmp_path / DISPLACED_NOTE).rmdir()
        table._step_down(verdict)
    with pytest.raises(InputError, match="as stream spare"), Controller(settings, tmp_path):
        pass


def test_a_journal_that_is_ahead_of_the_clock_puts_a_warning_on_status(tmp_path, broker, heard):
    with Dealer(tmp_path / "data", now=int(time.time() + 3600) * 1000):
        pass
    with Controller(settings_of(f"mqtt.url={broker.url}", "web.listen=off"), tmp_path / "data"):
        status = heard.wait_for("status", status="online")
        assert "seconds ahead" in status["warning"] and "fault" not in status
