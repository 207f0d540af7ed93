"""Pictures for the camera's tests."""

from functools import cache

import numpy as np

from drivers.camera.reader import Reader
from simulators.camera import artwork, optics
from simulators.camera.frames import PRINTED, drawn


@cache
def reader(payloads=PRINTED, symbology="code128", own_decoder=True):
    return Reader(payloads, symbology, own_decoder)


def photograph(payload, symbology="code128", *, seed=0, bits=None, **faults):
    rng = np.random.default_rng(seed)
    faults = drawn(rng, {}) | faults
    bits = artwork.modules(payload, symbology) if bits is None else bits
    return optics.photograph(artwork.face(rng, payload, bits, faults), rng, faults)
