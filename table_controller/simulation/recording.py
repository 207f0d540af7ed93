"""Records a simulated session as a scan log, a device's raw bytes or a video."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from simulators.actions import Action
from simulators.devices.registry import encoder
from simulators.faults import NO_FAULTS, Faults
from simulators.steps import Dealt, Say, Wait, Watch
from table_controller.errors import InputError
from table_controller.scanlog.spelling import spell
from table_controller.settings.configure import configure
from table_controller.settings.model import Settings
from table_controller.simulation.house import device_options, simulated_device
from table_controller.simulation.virtual import VirtualTable
from table_controller.storage.files import write_file

# Replay has defaults of its own for these, so a log always states them.
ALWAYS_STATED = ("!set rounds.open=", "!set rounds.confirm=")
LEAD_IN_SECONDS = 2.0


def write_session(
    settings: Settings, seed: int, rounds: int, path: Path | None, *, faults: bool, raw: bool
) -> list[str]:
    """Writes to `path` or stdout. Returns the arguments of the command that reads it."""
    _, device = simulated_device(settings)
    driver, name = device.driver, str(path)
    if not raw:
        _write((f"{line}\n".encode() for line in scan_log(settings, seed, rounds, faults)), path)
        return ["replay", name]
    if driver == "camera":
        if path is None or path.suffix.lower() not in (".avi", ".mp4"):
            raise InputError("a camera's video needs a file: give --output NAME.avi or NAME.mp4")
        from simulators.camera.video import film

        scenes = [LEAD_IN_SECONDS, *_seen_by_device(settings, seed, rounds)]
        film(scenes, path, seed=seed, **device_options(device))
        return ["run", "--driver", driver, "--port", name]
    if path is None and sys.stdout.isatty():
        raise InputError("raw bytes would garble this terminal: give --output FILE")
    _write([b"".join(capture(settings, seed, rounds))], path)
    return ["replay", "--driver", driver, name]


def scan_log(settings: Settings, seed: int, rounds: int, faults: bool = False) -> Iterator[str]:
    """The lines of a timed log that replays to the same events."""
    table = VirtualTable(settings, seed, Faults() if faults else NO_FAULTS)
    yield f"# table-controller simulate --rounds {rounds} --seed {seed}" + " --faults" * faults
    yield from _setting_lines(settings)
    for step, _, inputs, _ in table.play(rounds):
        for time, told in inputs:
            yield spell(told, time)
        if isinstance(step, Dealt) and step.mistakes:
            felt = f". On the felt: Player {' '.join(step.player)}, Banker {' '.join(step.banker)}"
            names = ", and ".join(step.mistakes)
            yield f"# What went wrong above: {names}{felt if step.player else ''}"


def capture(settings: Settings, seed: int, rounds: int) -> Iterator[bytes]:
    """Yields the device's bytes. A capture has no times, so a card opens each round."""
    untimed = settings.rounds.model_copy(update={"open": "first-card", "confirm": "never"})
    settings = settings.model_copy(update={"rounds": untimed})
    _, device = simulated_device(settings)
    say = encoder(device.driver, **device_options(device))
    for action in _seen_by_device(settings, seed, rounds):
        if not isinstance(action, float):
            yield say(action)


def _write(chunks: Iterable[bytes], path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
        return
    try:
        write_file(path, chunks)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from None


def _seen_by_device(settings: Settings, seed: int, rounds: int) -> Iterator[Action | float]:
    """Yields the device's actions, and pauses as seconds."""
    table = VirtualTable(settings, seed, command_cards=True)
    hands = 0
    for step, seconds, _, _ in table.play(rounds):
        if isinstance(step, Wait | Watch):
            yield seconds
        elif isinstance(step, Dealt):
            hands += 1
        elif isinstance(step, Action):
            yield step
        elif isinstance(step, Say) and not table.house.runs_hand:  # Angel Eye's burn starts a shoe
            remedy = f"--rounds {hands} or fewer" if hands else "--set rounds.open=first-card"
            raise InputError(
                f"after {hands} rounds the dealer gives a command, and what this device sends "
                f"cannot hold one: give {remedy}"
            )


def _setting_lines(settings: Settings) -> Iterator[str]:
    defaults = Settings()
    if settings.table.id != defaults.table.id:
        yield f"!set table.id={settings.table.id}"
    usual = spell(configure(defaults), None).splitlines()
    for line in spell(configure(settings), None).splitlines():
        if line not in usual or line.startswith(ALWAYS_STATED):
            yield line
