"""What each key types. Linux key codes are positions, so this follows the scanner's country."""

from typing import NamedTuple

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
