"""Photographs a card on the felt: pose, blur and glare in linear light, then the sensor."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from simulators.camera.artwork import CODE_Y, UNIT, Faults, Pixels, smooth_field

WIDTH, HEIGHT = 640, 480
DISTANCE = 150  # from the camera to the barcode, in modules
BLURS = ("defocus", "motion", "haze", "ring", "comet", "ghost")


def photograph(card: Pixels | None, rng: Generator, faults: Faults) -> Pixels:
    """One grey frame, with the barcode somewhere near the middle."""
    light = felt(rng)
    centre = WIDTH / 2 + rng.uniform(-130, 130), HEIGHT / 2 + rng.uniform(-90, 90)
    if card is not None:
        lay(card, light, rng, faults, centre)
    if "barrel" in faults or "bend" in faults:
        light = _distorted(light, rng, faults, centre)
    light = np.asarray(cv2.GaussianBlur(light, (3, 3), 0.45), np.float32)  # the lens at best focus
    light *= 0.8 + 0.2 * smooth_field(rng, light.shape, 300)
    if "glare" in faults:
        light += _glare(rng, faults, centre)
    jpeg = compressed(sensed(exposed(light, faults), rng, faults["noise"]))
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE))


def felt(rng: Generator) -> Pixels:
    weave = np.float32(8 / 255) * smooth_field(rng, (HEIGHT, WIDTH), 3)
    return np.asarray(weave + rng.uniform(10, 35) / 255, np.float32)


def lay(
    card: Pixels, light: Pixels, rng: Generator, faults: Faults, centre: tuple[float, float]
) -> None:
    """Paints the card into `light`, at twice the resolution and only where it falls."""
    warp = _homography(rng, faults, centre, card.shape[1] / UNIT / 2)
    corners = np.array([[[0, 0], [1, 0], [1, 1], [0, 1]]], float) * card.shape[::-1]
    outline = cv2.perspectiveTransform(corners, warp)[0]
    left, top = np.maximum(outline.min(axis=0) - 16, 0).astype(int)
    right, bottom = np.minimum(outline.max(axis=0) + 16, light.shape[::-1]).astype(int)
    part = light[top:bottom, left:right]
    scene = cv2.resize(cv2.convertScaleAbs(part, alpha=255), None, fx=2, fy=2)
    card = cv2.GaussianBlur(card, (0, 0), 0.2 * UNIT / faults["module_px"])  # against aliasing
    into_part = np.array([[2, 0, -2 * left], [0, 2, -2 * top], [0, 0, 1]]) @ warp
    cv2.warpPerspective(
        card, into_part, scene.shape[::-1], scene, borderMode=cv2.BORDER_TRANSPARENT
    )
    for blur in BLURS:
        if blur in faults:
            scene = cv2.filter2D(scene, -1, _kernel(blur, rng, faults))
    part[:] = cv2.resize(scene, part.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255)


def exposed(light: Pixels, faults: Faults) -> Pixels:
    """Linear light as grey levels."""
    grey: Pixels = np.clip(light, 1e-6, 1) ** np.float32(1 / faults["gamma"])
    grey = grey * (255 * faults["contrast"]) + 110 * (1 - faults["contrast"])
    if "sharpen" in faults:  # a webcam's own edge enhancement, which leaves halos
        grey += faults["sharpen"] * (grey - cv2.GaussianBlur(grey, (0, 0), 1.5))
    return grey


def sensed(grey: Pixels, rng: Generator, noise: float) -> Pixels:
    start = rng.integers(len(_noise()) - grey.size)
    grain = _noise()[start : start + grey.size].reshape(grey.shape)
    return cv2.addWeighted(grey, 1, grain, noise, 0, dtype=cv2.CV_8U)


def compressed(frame: Pixels) -> bytes:
    return cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


@cache
def _noise() -> Pixels:
    """A pool that frames slice their noise from: fresh noise would dominate their cost."""
    return np.random.default_rng(0).standard_normal(4 * WIDTH * HEIGHT, np.float32)


def _homography(
    rng: Generator, faults: Faults, centre: tuple[float, float], code_x: float
) -> Pixels:
    """From artwork pixels to frame pixels. Half of all cards are upside down."""
    axis = rng.uniform(0, 2 * np.pi)
    tilt = np.radians(faults.get("tilt", 0)) * np.array([np.cos(axis), np.sin(axis), 0])
    spin = np.array([0, 0, np.radians(faults["angle"] + 180 * rng.integers(2))])
    pose: Pixels = cv2.Rodrigues(tilt)[0] @ cv2.Rodrigues(spin)[0]
    pose[:, 2] = 0, 0, DISTANCE
    focal = DISTANCE * faults["module_px"]
    camera = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
    artwork = np.array([[1 / UNIT, 0, -code_x], [0, 1 / UNIT, -CODE_Y], [0, 0, 1]])
    return np.asarray(camera @ pose @ artwork)


def _kernel(blur: str, rng: Generator, faults: Faults) -> Pixels:
    size = 2 * faults["module_px"] * faults[blur]
    radius = {"defocus": size, "ring": size, "haze": 3 * size, "comet": size}.get(blur, size / 2)
    reach = int(radius) + 2
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    turn = np.radians(faults["angle"] + (0 if blur == "motion" else rng.uniform(-40, 40)))
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    line, distance = np.clip(1 - abs(across), 0, 1), np.hypot(x, y)
    if blur == "defocus":
        kernel = np.clip(radius + 0.5 - distance, 0, 1)
    elif blur == "motion":
        kernel = line * np.clip(radius + 0.5 - abs(along), 0, 1)
    elif blur == "haze":  # a sharp core with long tails: a smeared lens
        kernel = (1 + (distance / size) ** 2) ** -2.0
    elif blur == "ring":
        kernel = np.clip(1.2 - abs(distance - radius), 0, 1)
    elif blur == "comet":  # a card that speeds up during the exposure
        kernel = line * (along >= -radius) * np.exp(-(along + radius) / (0.6 * radius))
    else:  # two exposures: flickering light, or a glass plate
        first, second = (np.clip(1 - abs(along - at), 0, 1) for at in (-radius, radius))
        kernel = line * (first + rng.uniform(0.3, 0.7) * second)
    return np.asarray(kernel / kernel.sum(), np.float32)


def _distorted(
    light: Pixels, rng: Generator, faults: Faults, centre: tuple[float, float]
) -> Pixels:
    """Barrel or pincushion distortion, and the waves of a bent card."""
    x, y = np.meshgrid(np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32))
    dx, dy = x - WIDTH / 2, y - HEIGHT / 2
    stretch = faults.get("barrel", 0) * (dx * dx + dy * dy) / (WIDTH / 2) ** 2
    x, y = x + dx * stretch, y + dy * stretch
    if "bend" in faults:
        wavelength = rng.uniform(90, 160) * faults["module_px"]
        wave = np.sin((x - centre[0]) * (2 * np.pi / wavelength) + rng.uniform(0, 2 * np.pi))
        wave *= faults["bend"] * faults["module_px"]
        x, y = x + wave, y + wave
    return cv2.remap(light, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _glare(rng: Generator, faults: Faults, centre: tuple[float, float]) -> Pixels:
    module, turn = faults["module_px"], np.radians(faults["angle"])
    along, across = rng.uniform(-28, 28) * module, rng.uniform(-14, 14) * module
    x = centre[0] + along * np.cos(turn) - across * np.sin(turn)
    y = centre[1] + along * np.sin(turn) + across * np.cos(turn)
    sigma_x, sigma_y = rng.uniform(5, 12, 2) * module
    columns = np.exp(-0.5 * ((np.arange(WIDTH) - x) / sigma_x) ** 2)
    rows = np.exp(-0.5 * ((np.arange(HEIGHT) - y) / sigma_y) ** 2)
    return np.asarray(faults["glare"] * np.outer(rows, columns), np.float32)
