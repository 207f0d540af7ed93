"""`learn`: prompts for each card, and reads the scanner and the keyboard for the answers."""

from dataclasses import replace
from time import monotonic

from drivers.readings import Connected, Disconnected, NoRead, Scan
from drivers.registry import reads_standard_input
from table_controller.commissioning.learn.lesson import Lesson
from table_controller.commissioning.readers import Inbox, choose, device_configs, reading_from
from table_controller.errors import InputError
from table_controller.game.cards import CUT, RANKS, SUITS
from table_controller.scanlog.device_inputs import device_config
from table_controller.settings.devices import DeviceSettings
from table_controller.settings.drivers import DRIVERS
from table_controller.settings.model import Settings
from table_controller.text import note

_KEYBOARD = "the keyboard"  # no device can have this name
_RANK_NAMES = dict(zip(RANKS, ["ace", *"23456789", "10", "jack", "queen", "king"], strict=True))
_SUIT_NAMES = dict(zip(SUITS, ["spades", "hearts", "diamonds", "clubs"], strict=True))
_INTRODUCTION = (
    "Sort one deck from ace to king in spades, hearts, diamonds and clubs, and scan each card as "
    "it is asked for. After a slip, type `undo`."
)


def card_name(card: str) -> str:
    if card == CUT:
        return "cutting card"
    return f"{_RANK_NAMES[card[0]]} of {_SUIT_NAMES[card[1]]}"


def learn_deck(settings: Settings, device: str | None) -> Lesson:
    configs = device_configs(settings, payloads=())
    scanner, readers = _KEYBOARD, {_KEYBOARD: device_config(DeviceSettings(driver="keyboard"), ())}
    if configs or device:
        name = choose(configs, device)
        config = configs[name]
        if DRIVERS[config.driver].in_shoe:
            raise InputError(f"a {config.driver} shoe names its cards itself: it needs no table")
        if reads_standard_input(config):
            readers[_KEYBOARD] = config
        else:
            scanner, readers[name] = name, replace(config, own_decoder=False)
    lesson = Lesson()
    with reading_from(readers) as inbox:
        _teach(lesson, inbox, scanner, settings.scans.repeat_ms / 1000)
    return lesson


def _teach(lesson: Lesson, inbox: Inbox, scanner: str, repeat_seconds: float) -> None:
    last_code, last_at, begun = "", 0.0, False
    while lesson.wanted and (arrival := inbox.next()):
        match arrival:
            case name, Connected() if name == scanner:
                remark = "The scanner is back." if begun else _INTRODUCTION
                begun = True
            case name, Disconnected(reason) if name == scanner:
                if name == _KEYBOARD and lesson.wanted == CUT:
                    remark = lesson.skip()
                elif name == _KEYBOARD or not begun:
                    learnt = f" after {len(lesson.codes)} cards" if begun else ""
                    raise InputError(f"{reason}{learnt}, so nothing was written")
                else:
                    note(f"{reason}. Plug it in again: nothing is lost.")
                    continue
            case name, Scan(word) if name == _KEYBOARD and word.lower() in ("undo", "skip"):
                remark, last_code = lesson.undo() if word.lower() == "undo" else lesson.skip(), ""
            case name, Scan(code) if name == scanner:
                held = code == last_code and monotonic() - last_at < repeat_seconds
                last_code, last_at = code, monotonic()
                if held:
                    continue
                note(f"    {code}")
                remark = lesson.scanned(code)
            case _, NoRead():
                remark = "That could not be read."
            case _:
                continue
        if remark:
            note(remark)
        if lesson.wanted:
            note(_prompt(lesson.wanted))


def _prompt(card: str) -> str:
    if card == CUT:
        return "Scan the cutting card (CUT). If it has no barcode, type `skip`."
    return f"Scan the {card_name(card)} ({card})"
