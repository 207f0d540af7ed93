"""What each key types. Linux key codes are positions, so this follows the scanner's country."""

from typing import NamedTuple

from drivers.device import SetupError

# The four rows of the main block, left to right.
_KEY_CODES = (*range(2, 14), *range(16, 28), *range(30, 42), *range(43, 54))
KEYPAD_DIGITS = dict(zip((82, 79, 80, 81, 75, 76, 77, 71, 72, 73), "0123456789", strict=True))
_EVERYWHERE = KEYPAD_DIGITS | {
    15: "\t",
    28: "\r",
    96: "\r",  # keypad Enter
    57: " ",
    55: "*",
    74: "-",
    78: "+",
    83: ".",
    98: "/",
}
# Linux's names for the keys that are the same in every country.
KEY_NAMES = {
    **{code: f"F{n}" for n, code in enumerate((*range(59, 69), 87, 88, *range(183, 195)), 1)},
    **{code: f"KP{digit}" for code, digit in KEYPAD_DIGITS.items()},
    **{55: "KPASTERISK", 74: "KPMINUS", 78: "KPPLUS", 83: "KPDOT", 96: "KPENTER", 98: "KPSLASH"},
    **{1: "ESC", 14: "BACKSPACE", 15: "TAB", 28: "ENTER", 57: "SPACE", 119: "PAUSE"},
    **dict(enumerate(("HOME", "UP", "PAGEUP", "LEFT", "RIGHT", "END", "DOWN", "PAGEDOWN"), 102)),
    **{110: "INSERT", 111: "DELETE"},
}


class Layout(NamedTuple):
    plain: dict[int, str]
    shifted: dict[int, str]
    alt_gr: dict[int, str]


def _layout(plain: str, shifted: str, alt_gr: dict[int, str]) -> Layout:
    def keys(rows: str) -> dict[int, str]:
        return dict(zip(_KEY_CODES, rows.replace(" ", ""), strict=True)) | _EVERYWHERE

    return Layout(keys(plain), keys(shifted), alt_gr)


LAYOUTS = {
    "us": _layout(
        "1234567890-= qwertyuiop[] asdfghjkl;'` \\zxcvbnm,./",
        '!@#$%^&*()_+ QWERTYUIOP{} ASDFGHJKL:"~ |ZXCVBNM<>?',
        {},
    ),
    "uk": _layout(
        "1234567890-= qwertyuiop[] asdfghjkl;'` #zxcvbnm,./",
        '!"£$%^&*()_+ QWERTYUIOP{} ASDFGHJKL:@¬ ~ZXCVBNM<>?',
        {},
    ),
    "de": _layout(
        "1234567890ß\u00b4 qwertzuiopü+ asdfghjklöä^ #yxcvbnm,.-",
        "!\"§$%&/()=?` QWERTZUIOPÜ* ASDFGHJKLÖÄ° 'YXCVBNM;:_",
        {9: "[", 10: "]", 12: "\\", 16: "@"},
    ),
    "fr": _layout(
        "&é\"'(-è_çà)= azertyuiop^$ qsdfghjklmù² *wxcvbn,;:!",
        "1234567890°+ AZERTYUIOP¨£ QSDFGHJKLM%³ µWXCVBN?./§",
        {4: "#", 6: "[", 9: "\\", 11: "@", 12: "]"},
    ),
}


def layout_named(name: str) -> Layout:
    if name not in LAYOUTS:
        raise SetupError(f"there is no layout {name}: use {', '.join(LAYOUTS)}")
    return LAYOUTS[name]
