import io

import pytest

from drivers.registry import read_capture
from simulators.faults import Faults
from table_controller.errors import InputError
from table_controller.scanlog.device_inputs import driver_config, input_of
from table_controller.scanlog.replay import Replay
from table_controller.settings.loading import Layers
from table_controller.simulation.house import simulated_device
from table_controller.simulation.recording import capture, scan_log
from table_controller.simulation.virtual import VirtualTable


def settings(*sets):
    return Layers.read(None, sets).settings()


def replayed(lines):
    return list(Replay(Layers()).run(lines))


def hands(events):
    return [(e.data.player, e.data.banker) for e in events if e.type == "round.result"]


@pytest.mark.parametrize(
    "sets",
    [
        "",
        "table.id=vip game.burn=scanned rounds.open=dealer bets.tie.pays=9 cards.codes=numbered",
        "rounds.open=first-card rounds.confirm=always",
        "devices.shoe.driver=bee-tek devices.shoe.role=witness",
        *(f"devices.reader.driver={name}" for name in ("ssi", "angel-eye", "bee-tek", "camera")),
    ],
)
def test_a_log_with_faults_replays_to_the_events_of_the_session_with_no_other_settings(sets):
    chosen = settings(*sets.split())
    played = [e for beat in VirtualTable(chosen, 1, Faults()).play(120) for e in beat.events]
    assert replayed(scan_log(chosen, 1, 120, faults=True)) == played
    assert len(hands(played)) == 120


def test_a_log_without_faults_crosses_shoes_and_a_card_change_without_any_trouble():
    types = {e.type for e in replayed(scan_log(settings("cards.change_hours=0.2"), 1, 200))}
    assert {"shoe.cut_card", "shoe.ended", "cards.change_due"} <= types
    assert not types & {"incident.opened", "scan.rejected", "command.refused"}


def test_a_log_states_only_the_settings_that_replay_needs():
    lines = [line for line in scan_log(settings("game.decks=6"), 1, 1) if line.startswith("!set")]
    assert lines == ["!set game.decks=6", "!set rounds.open=auto", "!set rounds.confirm=call"]


def test_the_cards_depend_on_the_seed_and_not_on_the_pace_or_the_scanner():
    slow = settings("rounds.betting_seconds=30", "devices.scanner.driver=ssi")
    first = hands(replayed(scan_log(settings(), 8, 90)))
    assert first == hands(replayed(scan_log(slow, 8, 90)))
    assert first != hands(replayed(scan_log(settings(), 9, 90)))


@pytest.mark.parametrize(
    ("driver", "rounds"),
    [("serial", 100), ("ssi", 100), ("keyboard", 100), ("angel-eye", 100), ("bee-tek", 60)],
)
def test_raw_bytes_hold_the_same_hands_as_the_log(driver, rounds):
    chosen, replay = settings(f"devices.scanner.driver={driver}"), Replay(Layers())
    config = driver_config(chosen, simulated_device(chosen)[1])
    readings = read_capture(config, io.BytesIO(b"".join(capture(chosen, 1, rounds))))
    events = [e for reading in readings for e in replay.feed(input_of(reading, "scanner"))]
    assert hands(events) == hands(replayed(scan_log(chosen, 1, rounds)))


def test_raw_bytes_that_cannot_tell_of_a_shoes_end_are_refused_with_the_most_rounds_that_fit():
    chosen = settings("devices.scanner.driver=bee-tek")
    with pytest.raises(InputError, match=r"--rounds \d+ or fewer") as refusal:
        list(capture(chosen, 1, 100))
    assert list(capture(chosen, 1, int(str(refusal.value).split()[-3])))
