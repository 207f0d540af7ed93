"""Devices on a real `run`, heard by a subscriber on a real Mosquitto."""

from contextlib import ExitStack, closing

import pytest

from drivers.registry import PORT_DRIVERS
from simulators.actions import Replug, ShowCode, Unplug
from simulators.devices.registry import serve
from table_controller.codes.files import code_file_text
from table_controller.game.cards import DECK
from tests.support.broker import Subscriber, wait_until
from tests.support.controller import AT_ONCE, Run
from tests.support.parsers import HAND


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, broker, tmp_path):
    """Starts a table with these devices, and returns it and a subscriber to its events."""

    def start(devices, settings=()):
        settings = AT_ONCE | dict(settings)
        for name, own in devices.items():
            settings |= {f"devices.{name}.{key}": value for key, value in own.items()}
        heard = stack.enter_context(Subscriber(broker.url))
        return stack.enter_context(Run(tmp_path, broker.url, settings)), heard

    return start


@pytest.fixture
def simulated(stack):
    return lambda driver="serial", **options: stack.enter_context(closing(serve(driver, **options)))


def hands(result):
    return result["data"]["player"]["cards"], result["data"]["banker"]["cards"]


def incident_kinds(heard):
    return [event["data"]["kind"] for event in heard.events("incident.opened")]


@pytest.mark.parametrize("driver", PORT_DRIVERS)
def test_play_goes_on_after_an_unplug_and_a_replug_in_mid_round(start, simulated, driver):
    device = simulated(driver)
    table, heard = start({"reader": {"driver": driver, "port": device.port}})
    for action in HAND[:2]:
        device.perform(action)
    heard.wait_event("round.bets_closed")
    device.perform(Unplug())
    heard.wait_event("incident.opened", kind="device_lost")
    device.perform(Replug())
    heard.wait_event("device.connected", count=2)
    table.type("resume")
    heard.wait_event("incident.closed")
    for action in HAND[2:]:
        device.perform(action)
    assert hands(heard.wait_event("round.result")) == (["9S", "KD"], ["2H", "3C"])
    assert incident_kinds(heard) == ["device_lost"]


def test_a_spare_scanner_of_another_make_finishes_the_hand(start, simulated):
    main, spare = simulated(), simulated("ssi", transport="tcp")
    _, heard = start({"main": {"port": main.port}, "spare": {"port": spare.port, "driver": "ssi"}})
    for count, (device, card) in enumerate(zip([main, main, spare, spare], HAND, strict=False), 1):
        device.perform(card)
        heard.wait_event("card.dealt", count=count)
    assert hands(heard.wait_event("round.result")) == (["9S", "KD"], ["2H", "3C"])
    low_beeps = bytes.fromhex("05 E6 04 00 06")
    assert low_beeps not in spare.heard
    spare.perform(ShowCode("JOKER"))
    wait_until(lambda: low_beeps in spare.heard)


def test_a_card_on_the_wrong_hands_scanner_is_misplaced(start, simulated):
    player, banker = simulated(), simulated()
    _, heard = start(
        {"p": {"port": player.port, "position": "P"}, "b": {"port": banker.port, "position": "B"}}
    )
    player.perform(ShowCode("S9"))
    heard.wait_event("card.dealt", hand="player")
    banker.perform(ShowCode("H2"))
    heard.wait_event("card.dealt", hand="banker")
    banker.perform(ShowCode("DK"))
    heard.wait_event("incident.opened", kind="misplaced_card")
    assert len(heard.events("card.dealt")) == 2


def test_scanners_that_type_at_the_console_are_told_apart_by_their_prefixes(start):
    prefixes = '{A="P1", B="B1", C="P2", D="B2", E="P3", F="B3"}'
    table, heard = start(
        {"keys": {"driver": "keyboard", "port": "-", "prefixes": prefixes}},
        {"cards.codes": "numbered"},
    )
    table.type("A036", "B007", "C049", "D010", "close", "open", "dealer Anna", "A001", "C002")
    assert hands(heard.wait_event("round.result")) == (["9S", "KD"], ["2H", "3C"])
    heard.wait_event("incident.opened", kind="misplaced_card")
    assert heard.events("round.opened")[1]["data"]["dealer"] == "Anna"
    assert heard.events("table.closed")


def test_a_physical_card_with_a_code_of_its_own_is_dealt_once(start, simulated, tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text(code_file_text({card: [f"{card}-1", f"{card}-2"] for card in DECK}))
    scanner = simulated()
    _, heard = start(
        {"scanner": {"port": scanner.port}},
        {"cards.codes": path, "game.decks": 2, "rounds.confirm": "doubtful"}
        | {"bets.perfect_pair.offered": False},
    )
    for code in ("4S-1", "4S-1", "4S-2", "5D-1", "3C-1"):
        scanner.perform(ShowCode(code))
    assert hands(heard.wait_event("round.result")) == (["4S", "5D"], ["4S", "3C"])
    heard.wait_event("scan.rejected", reason="repeat")
    for code in ("AH-1", "4S-1"):
        scanner.perform(ShowCode(code))
    heard.wait_event("incident.opened", kind="impossible_card")
