"""Wraps zxing-cpp and pyzbar in one interface, limited to the table's symbology."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from drivers.camera.arrays import Array


class Barcode(NamedTuple):
    payload: str
    outline: Array  # corners in the frame, as rows of x and y


Library = Callable[[Array], list[Barcode]]


def zxing(symbology: str) -> Library | None:
    """None if it is not installed."""
    try:
        import zxingcpp
    except ImportError:
        return None
    name = {"code128": "Code128", "code39": "Code39", "itf": "ITF"}[symbology]
    only = getattr(zxingcpp.BarcodeFormat, name)

    def read(frame: Array) -> list[Barcode]:
        found = []
        for result in zxingcpp.read_barcodes(frame, only):
            at = result.position
            corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
            outline = np.array([(corner.x, corner.y) for corner in corners], np.float32)
            found.append(Barcode(bytes(result.bytes).decode("latin-1"), outline))
        return [barcode for barcode in found if barcode.payload]

    return read


def zbar(symbology: str) -> Library | None:
    """None if libzbar is not installed."""
    try:
        from pyzbar import pyzbar
    except (ImportError, OSError):  # Windows raises OSError for a missing DLL
        return None
    name = {"code128": "CODE128", "code39": "CODE39", "itf": "I25"}[symbology]
    only = [pyzbar.ZBarSymbol[name]]

    def read(frame: Array) -> list[Barcode]:
        found = []
        for result in pyzbar.decode(frame, only):
            x, y, width, height = result.rect
            corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
            found.append(Barcode(result.data.decode("latin-1"), np.array(corners, np.float32)))
        return [barcode for barcode in found if barcode.payload]

    return read


def zbar_remedy() -> str:
    return {
        "darwin": "brew install zbar",
        "win32": "install Microsoft's Visual C++ 2013 Redistributable, which its DLLs need",
    }.get(sys.platform, "sudo apt-get install libzbar0")
