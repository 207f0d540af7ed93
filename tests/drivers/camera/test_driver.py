import threading
import time
from contextlib import closing, contextmanager
from itertools import repeat, takewhile

import pytest

from drivers.camera import driver, source
from drivers.camera.driver import Camera
from drivers.camera.reader import Reader
from drivers.device import DeviceConfig, SetupError
from drivers.readings import Connected, Disconnected, NoRead, Notice, Scan, Stall
from drivers.registry import open_device
from simulators.actions import Replug, ShowCard, Unplug
from simulators.camera.device import serve
from simulators.camera.filming import Scene
from simulators.camera.frames import PRINTED
from simulators.camera.video import film
from tests.support.broker import wait_until
from tests.support.camera import photograph
from tests.support.filmed_shoe import play_filmed_shoe

ACE, KING = ShowCard("SA", "AS"), ShowCard("HK", "KH")


@contextmanager
def watching(port, reader=None, **options):
    readings = []
    config = DeviceConfig("camera", str(port), payloads=PRINTED, **options)
    device = (
        Camera(config, readings.append, reader) if reader else open_device(config, readings.append)
    )
    device.start()
    try:
        wait_until(lambda: readings)
        yield readings
    finally:
        device.stop()


def until(readings, count):
    wait_until(lambda: len(readings) >= count, lambda: f"{count} readings: {readings}")
    return [getattr(reading, "payload", type(reading)) for reading in readings]


@pytest.fixture(autouse=True)
def patient_with_a_busy_machine(monkeypatch):
    monkeypatch.setattr(driver, "BLIND_SECONDS", 60)


@pytest.fixture
def camera():
    with closing(serve()) as simulated:
        yield simulated


def test_a_stream_survives_an_unplug_and_reads_on(camera):
    with watching(camera.port.replace("//", "//admin:hunter2@")) as readings:
        camera.perform(ACE)
        camera.perform(Unplug())
        until(readings, 3)
        camera.perform(Replug())
        until(readings, 4)
        camera.perform(KING)
        assert until(readings, 5) == [Connected, "SA", Disconnected, Connected, "HK"]
    assert "hunter2" not in readings[2].reason


def test_a_camera_that_is_missing_at_first_is_reported_once_and_found_later(camera):
    camera.perform(Unplug())
    with watching(camera.port) as readings:
        camera.perform(Replug())
        assert until(readings, 2) == [Disconnected, Connected]


def test_a_frozen_picture_is_a_lost_device(camera, monkeypatch):
    monkeypatch.setattr("drivers.camera.capture.FROZEN_SECONDS", 0.5)
    with watching(camera.port) as readings:
        camera.show(takewhile(lambda _: len(readings) < 2, repeat(Scene().empty(), 900)))
        assert until(readings, 3) == [Connected, Disconnected, Connected]
    assert "frozen" in readings[1].reason


def test_a_gap_between_frames_is_told_at_once_and_the_next_card_may_be_late(monkeypatch):
    def frames(_port):
        while not gap.is_set():
            yield scene.empty()
            gap.wait(0.03)
        time.sleep(0.6)
        for frame in card:
            yield frame
            time.sleep(0.01)

    gap, scene = threading.Event(), Scene()
    card = [photograph("SA", seed=seed) for seed in (1, 2, 3, 4)]
    monkeypatch.setattr(driver, "BLIND_SECONDS", 0.5)
    monkeypatch.setattr(source, "live_frames", lambda port, *_: frames(port))
    with watching("0") as readings:
        gap.set()
        wait_until(lambda: any(isinstance(each, Scan) for each in readings))
    first = next(index for index, each in enumerate(readings) if isinstance(each, Scan))
    assert [type(each) for each in readings[first - 2 : first]] == [Notice, Stall]
    assert readings[first - 1].ms >= 600


def test_twins_that_pass_during_one_slow_frame_are_both_read(camera):
    free = threading.Event()

    class StuckReader(Reader):
        def read(self, frame):
            free.wait()
            return super().read(frame)

    with watching(camera.port, StuckReader(PRINTED)) as readings:
        camera.perform(ACE)
        camera.perform(ACE)
        free.set()
        until(readings, 3)
    assert readings[1:] == [Scan("SA", once=True)] * 2


def test_a_video_is_played_once_and_its_end_is_a_lost_device(tmp_path):
    film([ShowCard("D2", "2D", worn=True), KING], tmp_path / "deal.avi")
    with watching(tmp_path / "deal.avi") as readings:
        assert until(readings, 4) == [Connected, NoRead, "HK", Disconnected]
    assert readings[1].picture.startswith(b"\xff\xd8")
    assert "the video has ended" in readings[-1].reason


def test_only_the_region_is_watched(tmp_path):
    film([KING], tmp_path / "deal.avi")
    with watching(tmp_path / "deal.avi", region=(0, 0, 640, 60)) as readings:
        assert until(readings, 2) == [Connected, Disconnected]
    with watching(tmp_path / "deal.avi", region=(600, 0, 100, 100)) as readings:
        assert "outside the picture, which is 640 by 480" in readings[0].reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": ""}, "needs a port"),
        ({"port": "no-such-video.mp4"}, "no such file"),
        ({"port": __file__}, "damaged, or in a format"),
        ({"port": "no-such-video.mp4", "region": (0, 0, 5, 5)}, "at least 32 pixels"),
    ],
)
def test_a_camera_that_can_never_work_is_refused(options, cause):
    with pytest.raises(SetupError, match=cause):
        open_device(DeviceConfig("camera", **options), print)


def test_a_filmed_shoe_reaches_mqtt_with_every_round_right(tmp_path):
    shoe = play_filmed_shoe(tmp_path, cards_before_the_cut=7, seed=7)
    assert shoe.published == shoe.dealt
    assert (shoe.incidents, shoe.cutting_cards) == (["defective_barcode"], 1)
    assert shoe.twins >= 1
