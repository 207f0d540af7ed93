"""Reads the barcodes in pictures, folders and videos, as the table's camera would."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from drivers.camera.arrays import Array
from drivers.camera.capture import CaptureError, cropped, recorded_frames, recorded_length
from drivers.camera.image_files import load_picture, outlined
from drivers.camera.reader import Reader, Sight, missing_libraries
from drivers.camera.stillness import StillnessFilter
from drivers.camera.tracking import Tracker
from drivers.device import SetupError
from drivers.readings import NoRead, Scan
from table_controller.codes.tables import load_codes
from table_controller.contract.payloads import face_of
from table_controller.errors import InputError
from table_controller.settings.devices import DeviceSettings
from table_controller.settings.model import Settings
from table_controller.storage.files import make_folder, write_file
from table_controller.table.commands.vocabulary import BARCODES
from table_controller.text import note, printable

PICTURES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".pgm", ".ppm"}
VIDEOS = {".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mjpeg"}
UNREADABLE = "a barcode that will not read"


def decode_files(
    paths: Sequence[Path], settings: Settings, *, as_json: bool, outlines: Path | None
) -> int:
    """Prints what each file shows, and returns how many could not be read at all."""
    files = [file for path in paths for file in _files_in(path, outlines)]
    decoder = _Decoder(settings, as_json, outlines)
    for advice in missing_libraries():
        note(advice)
    failures = 0
    console = Console(stderr=True, soft_wrap=True)
    hidden, on_screen = not console.is_terminal, sys.stdout.isatty()
    with Progress(
        console=console, transient=True, disable=hidden, redirect_stdout=on_screen
    ) as bar:
        task = bar.add_task("Decoding", total=len(files))
        for done, file in enumerate(files):
            try:
                for share in decoder.decode(file):
                    bar.update(task, completed=done + share)
            except CaptureError as error:
                failures += 1
                decoder.complain(file, str(error))
    return failures


def _files_in(path: Path, outlines: Path | None) -> list[Path]:
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise error

    ours = outlines.resolve() if outlines else None
    found = []
    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = [name for name in folders if Path(folder, name).resolve() != ours]
        # Skip hidden files, such as .DS_Store.
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    files = sorted(file for file in found if file.suffix.lower() in PICTURES | VIDEOS)
    if not files:
        raise InputError(f"{path}: there are no pictures or videos in this folder")
    if others := sorted(set(found) - set(files)):
        note(f"{path}: skipped {len(others)} of another kind, such as {others[0].name}")
    return files


class _Decoder:
    def __init__(self, settings: Settings, as_json: bool, outlines: Path | None) -> None:
        self._as_json, self._outlines = as_json, outlines
        self._written: set[str] = set()
        self._cards = load_codes(settings.cards.codes)
        self._payloads = (*self._cards, *BARCODES)
        devices = sorted(settings.devices.values(), key=lambda device: device.driver != "camera")
        camera = devices[0] if devices else DeviceSettings()
        self._region = camera.region
        try:
            self._reader = Reader(self._payloads, camera.symbology, camera.own_decoder)
        except SetupError as error:
            raise InputError(str(error)) from None
        if outlines:
            make_folder(outlines)

    def decode(self, file: Path) -> Iterator[float]:
        """Yields progress, from 0 to 1."""
        if not file.is_file():
            raise CaptureError(
                "it is not a plain file" if file.exists() else "there is no such file"
            )
        if file.suffix.lower() in VIDEOS:
            yield from self._decode_video(file)
        else:
            frame = load_picture(file)
            self._report(file, frame, self._reader.read(cropped(frame, self._region)))
        yield 1

    def complain(self, file: Path, cause: str) -> None:
        note(f"table-controller: {file}: {cause}")
        if self._as_json:
            print(json.dumps({"file": str(file), "code": None, "card": None, "error": cause}))

    def _decode_video(self, file: Path) -> Iterator[float]:
        """Prints a line for each card that the camera driver would report."""
        tracker, length = Tracker(self._payloads), recorded_length(file)
        reader = StillnessFilter(self._reader)
        last: tuple[Array, Sight, float] | None = None

        def report(readings: list[Scan | NoRead]) -> None:
            for reading in readings:
                assert last is not None  # there is no reading without a barcode
                frame, sight, seconds = last
                payload = reading.payload if isinstance(reading, Scan) else None
                self._report(file, frame, Sight(payload, sight.outline), seconds)

        try:
            for number, (seconds, frame) in enumerate(recorded_frames(file), 1):
                watched = cropped(frame, self._region)
                sight = reader.read(watched)
                if sight.outline is not None:
                    last = frame, sight, seconds
                report(tracker.see(watched, sight, seconds))
                yield number / max(length, number)
        finally:
            report(tracker.finish())
        if last is None:
            note(f"{file}: no barcode passes in this video")

    def _report(self, file: Path, frame: Array, sight: Sight, seconds: float | None = None) -> None:
        code = sight.payload
        card = code and face_of(code, self._cards)
        verdict = printable(_verdict(sight, card))
        moment = "" if seconds is None else f" at {seconds:.2f} s"
        if self._as_json:
            when = {} if seconds is None else {"seconds": round(seconds, 3)}
            print(json.dumps({"file": str(file), "code": code, "card": card} | when), flush=True)
        else:
            print(f"{printable(str(file))}{moment}: {verdict}", flush=True)
        if self._outlines:
            target = self._outlines / self._unused_name(file.stem[:100] + moment.replace(" ", "-"))
            write_file(target, outlined(frame, self._region, sight, verdict))

    def _unused_name(self, stem: str) -> str:
        name, number = f"{stem}.outlined.jpg", 1
        while name.lower() in self._written:
            number += 1
            name = f"{stem}-{number}.outlined.jpg"
        self._written.add(name.lower())
        return name


def _verdict(sight: Sight, card: str | None) -> str:
    if sight.conflict:
        return f"no read: these conflict: {', '.join(sight.conflict)}"
    if sight.payload is None:
        return "no barcode" if sight.outline is None else UNREADABLE
    if card:
        return f"{card} (code {sight.payload})"
    return f"code {sight.payload}, {'a command' if sight.payload in BARCODES else 'not a card'}"
