import cv2
import numpy as np

from drivers.camera.reader import Reader
from drivers.camera.stillness import StillnessFilter
from simulators.camera.filming import Scene
from simulators.camera.frames import PRINTED
from tests.support.camera import photograph


class CountingReader(Reader):
    frames = 0

    def read(self, frame):
        self.frames += 1
        return super().read(frame)


def test_a_printed_table_is_read_once_and_a_faint_card_on_it_at_once():
    scene, counting = Scene(), CountingReader(PRINTED)
    reader = StillnessFilter(counting)
    for _ in range(10):
        layout = cv2.putText(scene.empty(), "PLAYER", (60, 60), cv2.FONT_HERSHEY_PLAIN, 4, 200, 6)
        assert reader.read(layout).outline is None
    assert counting.frames == 1
    faint = np.vstack([layout[:80], photograph("SK", contrast=0.2)[80:]])
    assert [reader.read(faint).payload for _ in range(2)] == ["SK", "SK"]
