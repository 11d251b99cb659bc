"""Tell one ink from another by the light that it absorbs."""

import numpy as np

from webapp.network.layers import Array


def absorbed(colours: Array, dark: Array, marked: Array) -> Array:
    """A row for each `marked` pixel: the shares of red, green and blue that the ink takes from the paper."""
    sample = colours[::8, ::8]
    # Pure black is what turning a picture leaves in its corners, unless the paper itself is black.
    paper = np.median(sample[sample.any(axis=2)], axis=0) if sample.any() else 0
    reflected = (colours[marked] + 1.0) / (paper + 1)
    # A shadow dims all three alike. The darkness, which allows for shadows, says how much of the loss is the ink's.
    shares: Array = 1 - reflected * ((1 - dark[marked]) / reflected.min(axis=1))[:, None]
    return shares


def angle_between(colours: Array, other: Array) -> Array:
    """In degrees. A thick line and a thin one of the same ink absorb in the same proportions, so theirs is 0."""
    cosine = colours @ other / (np.linalg.norm(colours, axis=-1) * np.linalg.norm(other) + 1e-9)
    degrees: Array = np.degrees(np.arccos(cosine.clip(-1, 1)))
    return degrees
