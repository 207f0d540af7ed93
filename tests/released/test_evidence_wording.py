"""`verify` words a stored evidence file again, so it needs each sentence as that release had it."""

import json
import lzma
import zlib
from pathlib import Path

from table_controller.languages import LANGUAGES, shipped

RELEASED = Path(__file__).with_name("2.0.0") / "evidence-wording.json.xz"  # a checksum for each key


def checksum(key):
    return zlib.crc32("\n".join(shipped(tag).get(key, "") for tag in LANGUAGES).encode())


def test_no_sentence_that_released_evidence_can_hold_has_changed():
    released = json.loads(lzma.decompress(RELEASED.read_bytes()))
    changed = [key for key, was in released.items() if checksum(key) != was]
    assert changed == [], "stored evidence would fail: keep the old words for `verify` to try"
