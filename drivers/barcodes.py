"""A code's bars as python-barcode prints them, for printed labels and the simulated camera."""

from barcode import ITF, Code39, Code128
from barcode.charsets import code128


def bars(code: str, symbology: str = "code128") -> str:
    """Returns the barcode's modules, 1 for ink and 0 for paper. May raise BarcodeError."""
    if symbology == "itf":
        # It pads an odd number of digits with a zero, which the camera allows for.
        return str(ITF(code, narrow=1, wide=3).build()[0])
    if symbology == "code39":
        return str(Code39(code, add_checksum=False).build()[0])
    if not code.startswith("99"):
        return str(Code128(code).build()[0])
    # python-barcode takes a leading 99 for a switch of character set, and drops it. So the code is
    # encoded behind another pair, which is then left out.
    start, _, *values = Code128(f"00{code}").encoded
    check = (start + sum(place * value for place, value in enumerate(values, 1))) % 103
    return "".join(code128.CODES[value] for value in (start, *values, check)) + f"{code128.STOP}11"
