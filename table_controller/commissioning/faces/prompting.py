"""Photographs a deck at the felt camera, one card at a time, and writes down its labels."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2

from drivers.camera.arrays import Array
from drivers.camera.capture import CaptureError, cropped
from drivers.device import DeviceConfig, SetupError
from drivers.felt.driver import areas_of
from drivers.felt.snapshots import frames_of
from table_controller.commissioning.faces.labels import COLUMNS
from table_controller.commissioning.learn.lesson import DECK_ORDER
from table_controller.commissioning.learn.prompting import card_name
from table_controller.errors import InputError
from table_controller.storage.files import make_folder, write_file
from table_controller.text import note

STILL_FRAMES = 4
NOTICEABLE = 30  # grey levels
LESSON_FOLDER = "lesson"


def photograph_deck(config: DeviceConfig, folder: Path) -> Path:
    """Returns the labels file, which is kept so that a mistake can be fixed without the camera."""
    labels = folder / LESSON_FOLDER / "labels.csv"
    make_folder(labels.parent)
    rows = [",".join(COLUMNS)]
    try:
        area = areas_of(config)[0]
        with closing(frames_of(config)) as frames:
            stills = stills_of(cropped(frame, area) for frame in frames)
            note("Keep Player's area empty for a moment.")
            bare = next(stills)
            for card in DECK_ORDER:
                note(f"{len(rows):>2} of 52: lay the {card_name(card)} alone in Player's area.")
                picture, (x, y) = next((s, at) for s in stills if (at := _lone_card(s, bare)))
                png = cv2.imencode(".png", picture)[1].tobytes()
                write_file(labels.parent / f"{card}.png", png)
                rows.append(f"{card}.png,{card},{x:.0f},{y:.0f}")
                write_file(labels, "\n".join([*rows, ""]).encode())
                if len(rows) <= 52:
                    note("          Take it away.")
                    bare = next(s for s in stills if _is_bare(s, bare, picture))
    except (CaptureError, SetupError) as error:
        raise InputError(f"the felt camera: {error}") from None
    return labels


def stills_of(frames: Iterator[Array]) -> Iterator[Array]:
    """The frames that come when nothing has moved for a while."""
    resting, count = None, 0
    for frame in frames:
        small = cv2.resize(frame, (96, 48), interpolation=cv2.INTER_AREA)
        if resting is None or cv2.norm(small, resting, cv2.NORM_INF) > NOTICEABLE / 2:
            resting, count = small, 0
        if (count := count + 1) >= STILL_FRAMES:
            yield frame


def _lighter(picture: Array, bare: Array) -> Array:
    """A mask of where the picture is whiter than the empty felt."""
    whiter = cv2.subtract(picture.min(axis=2), bare.min(axis=2))
    mask: Array = cv2.threshold(cv2.medianBlur(whiter, 3), NOTICEABLE, 255, cv2.THRESH_BINARY)[1]
    return mask


def _is_bare(picture: Array, bare: Array, with_card: Array) -> bool:
    covered = cv2.countNonZero(_lighter(picture, bare))
    return covered < 0.1 * cv2.countNonZero(_lighter(with_card, bare))


def _lone_card(picture: Array, bare: Array) -> tuple[float, float] | None:
    """The centre of the only card in view. A shape that touches the edge is taken for a hand."""
    mask = cv2.dilate(_lighter(picture, bare), cv2.getStructuringElement(cv2.MORPH_RECT, (5, 5)))
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if len(large := [each for each in contours if cv2.contourArea(each) > 1000]) != 1:
        return None
    centre, sides, _ = cv2.minAreaRect(large[0])
    x, y, width, height = cv2.boundingRect(large[0])
    is_inside = min(x, y) > 0 and x + width < mask.shape[1] and y + height < mask.shape[0]
    is_oblong = cv2.contourArea(cv2.convexHull(large[0])) > 0.8 * sides[0] * sides[1]
    return (centre[0], centre[1]) if is_inside and is_oblong else None
