"""Take the paper out of a picture: its colour and its shadows. What is left is darkness."""

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.morphology import closed, dilated, interior, local_range

# In grey levels below the paper.
FAINT_INK = 20


def darkness(picture: Image.Image) -> Array:
    """For each pixel of an RGBA picture, from 0 (as bright as the paper around it, or transparent) to 1 (black)."""
    grey = ndimage.gaussian_filter(_dark_on_light(picture), max(picture.size) / 640, truncate=2.5)
    return _against_paper(grey, on_paper(picture))


def on_paper(picture: Image.Image) -> Array:
    return np.asarray(picture.getchannel("A")) > 127


def rim(is_paper: Array, share: float) -> Array:
    """Everything within that share of the picture's sides from the edge of the paper, or of the picture."""
    return ~interior(is_paper, [int(2 * share * side) + 3 for side in is_paper.shape])


def border_of(values: Array) -> Array:
    """The outermost values, in order round the picture."""
    return np.concatenate([values[0], values[:, -1], values[-1, ::-1], values[::-1, 0]])


def _dark_on_light(picture: Image.Image) -> Array:
    """Grey, with ink darker than paper. Each pixel takes the colour channel in which it stands out most."""
    well_inside = ~rim(on_paper(picture.resize((128, 128), Image.Resampling.NEAREST)), 1 / 32)
    picture = picture.convert("RGB")
    sample = np.asarray(picture.resize((128, 128), Image.Resampling.BOX), dtype=np.float32)
    brightness = sample.mean(axis=2)
    surroundings = ndimage.median_filter(brightness[2::4, 2::4], 15, mode="reflect").repeat(4, 0).repeat(4, 1)
    # Ink is the rare extreme, so it decides which way the cubes lean. On bright paper a gleam is not enough.
    contrast = (brightness - surroundings) * well_inside
    light_ink = (contrast**3).sum() > 0 and (np.median(brightness) < 100 or contrast.max() > 70)
    channels = [np.asarray(channel, dtype=np.float32) for channel in picture.split()]
    paper = np.median(sample[::2, ::2], axis=(0, 1))
    if light_ink:
        channels, paper = [255 - channel for channel in channels], 255 - paper
    grey: Array = np.minimum.reduce([channel - level for channel, level in zip(channels, paper, strict=True)])
    grey += paper.max()
    return grey


def _against_paper(grey: Array, is_paper: Array) -> Array:
    """Paper is what remains when every dark feature narrower than a window is filled in.

    The window must be wider than the pen but narrower than shadows. Ink has the sharpest edges, so the right window
    is the smallest that shows up whatever lies along those edges.
    """
    half = grey[::2, ::2]
    steepness = local_range(half, 3) * np.where(rim(is_paper[::2, ::2], 1 / 14), 0.08, 1)
    edges = steepness >= np.quantile(steepness, 0.998)
    windows = [max(3, round(max(half.shape) * share)) | 1 for share in (0.03, 0.06, 0.12, 0.24, 0.48)]
    papers = [closed(half, window) for window in windows]
    found = [np.median(dilated(paper - half, 3)[edges]) for paper in papers]
    wanted = min(0.6 * found[-1], 0.8 * np.median(steepness[edges]))
    enough = next(index for index, depth in enumerate(found) if depth >= wanted)
    # One size more is safer for a pen that swells, but next to faint ink it would let in the deepest part of a shadow.
    chosen = min(enough + (found[enough] > FAINT_INK), len(papers) - 1)
    paper = papers[chosen].repeat(2, 0).repeat(2, 1)[: grey.shape[0], : grey.shape[1]]
    dark: Array = (paper - grey) / np.maximum(paper, 60)
    # Filling in reaches the peaks of the paper's grain, which leaves all of it looking slightly dark.
    dark -= np.quantile(dark[::4, ::4], 0.3)
    dark *= is_paper
    return dark.clip(0, 1)


def away_from_edges(values: Array) -> Array:
    """A copy with the picture's rim played down, since that is where the table and the paper's own edge show."""
    rows, columns = (side // 14 + 1 for side in values.shape)
    damped = values * 0.08
    damped[rows:-rows, columns:-columns] = values[rows:-rows, columns:-columns]
    return damped
