"""Takes an Angel Eye stream apart, and makes frames, without the driver's help."""

import re
from functools import reduce
from itertools import groupby
from operator import xor


def frame(number, kind, *payload):
    body = f"{number}{kind}".encode() + bytes(payload) + b"\x03"
    return b"\x05" + body + b"%02X" % reduce(xor, body)


def frames_in(data):
    """The copies of each frame, in order. Noise stays with the copy before it."""
    copies = re.findall(rb"\x05[^\x05]*", data)
    return [list(group) for _, group in groupby(copies, key=lambda copy: copy.split(b"\x03")[0])]


def joined(frames):
    return b"".join(copy for copies in frames for copy in copies)
