"""Take ruled lines out of a picture's darkness.

A rule is a dark path that keeps nearly level, or nearly upright, right across the picture. Following paths rather
than straight lines copes with curled pages and perspective.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from webapp.network.layers import Array
from webapp.preprocessing.photos.colour import absorbed, angle_between
from webapp.preprocessing.photos.marks import FAINTEST_INK, ink_darkness
from webapp.preprocessing.photos.morphology import closed, dilated, opened
from webapp.preprocessing.photos.paper import on_paper
from webapp.preprocessing.photos.straight_lines import mended

# A rule may drift by one pixel in this many.
RUN = 5
FAINTEST_RULE = 0.03
# The angle, in degrees, between two colours that cannot be told apart in a photo.
SIMILAR_COLOURS = 5


class Ridge(NamedTuple):
    darkness: float
    thickness: int


def tilt_of_rules(dark: Array) -> float | None:
    """In degrees, clockwise. None unless lines run the same way in most parts of the picture."""
    if min(dark.shape) < 40:
        return None
    down, across = np.gradient(ndimage.gaussian_filter(dark.clip(max=0.2)[::2, ::2], 1))
    slopes = across + 1j * down
    energy = np.abs(slopes) ** 2
    # Four times the angle is the same for level and upright lines, and for both of their flanks.
    directions = slopes**4 / (energy + 1e-9)
    votes = _by_parts(directions) / (_by_parts(energy) + 2e-6)
    tilt = float(np.angle(votes.sum(), deg=True)) / 4
    return tilt if abs(votes.mean()) > 0.3 and abs(tilt) < 26 else None


def _by_parts(values: Array) -> Array:
    """The mean of each of 4×4 parts."""
    rows, columns = (side // 4 for side in values.shape)
    means: Array = values[: 4 * rows, : 4 * columns].reshape(4, rows, 4, columns).mean(axis=(1, 3))
    return means


def without_rules(dark: Array, page: Image.Image) -> Array | None:
    """None if the paper is not ruled."""
    unruled = _without_rules_by_shape(dark, ~on_paper(page))
    return None if unruled is None else _with_ink_put_back(np.asarray(page)[..., :3], dark, unruled)


def _with_ink_put_back(colours: Array, dark: Array, unruled: Array) -> Array:
    """People write on the line, so the foot of a 2 goes out with the rule. It is darker, or of another colour."""
    pens_darkness = ink_darkness(unruled)
    if pens_darkness < max(FAINTEST_INK, 0.3 * ink_darkness(dark)):
        return unruled
    ink = unruled > 0.7 * pens_darkness
    beside_ink = _surroundings(ink)
    removed = (dark - unruled) * ~beside_ink
    rules_darkness = ink_darkness(removed)
    if rules_darkness < FAINTEST_RULE:
        return unruled
    rules = removed > 0.4 * min(rules_darkness, pens_darkness)
    darker = ((dark - rules_darkness) / (0.3 * pens_darkness)).clip(0, 1)
    of_pen = np.maximum(darker, _in_the_pens_colour(colours, dark, ink, rules))
    restored: Array = np.maximum(unruled, dark.clip(max=pens_darkness) * of_pen * beside_ink)
    return restored


def _surroundings(ink: Array) -> Array:
    """True near the ink, and within its bounds if that leaves enough of the rules to measure."""
    near: Array = dilated(ink, max(ink.shape) // 6)
    bounds = np.outer(near.any(axis=1), near.any(axis=0))
    return bounds if bounds.mean() < 0.6 else near


def _in_the_pens_colour(colours: Array, dark: Array, ink: Array, rules: Array) -> Array:
    """From 0 to 1 for each pixel. All 0 if the colours do not tell `ink` from `rules`."""
    marked, share = (dark > FAINTEST_RULE) | ink | rules, np.zeros_like(dark)
    amounts = absorbed(colours, dark, marked)
    pair = np.array([np.median(amounts[part[marked]][::3], axis=0) for part in (ink, rules)])
    if angle_between(*pair) < SIMILAR_COLOURS:
        return share
    of_pen, of_rule = ((amounts @ np.linalg.pinv(pair)).clip(0) * pair.max(axis=1)).T
    share[marked] = of_pen / (of_pen + of_rule + 0.02)
    share = (3 * ndimage.uniform_filter(share, 3) - 1.1).clip(0, 1)
    return share if np.mean(share[rules] > 0.4) < 0.05 else np.zeros_like(dark)


def _without_rules_by_shape(dark: Array, off_paper: Array) -> Array | None:
    (level, level_ridges), (upright, upright_ridges) = _level_rules(dark, off_paper), _level_rules(dark.T, off_paper.T)
    ridges = level_ridges + upright_ridges
    if not ridges:
        return None
    left = (dark - 1.2 * np.maximum(level, upright.T)).clip(0)
    if max(len(level_ridges), len(upright_ridges)) < 3:
        # A 1 may be as tall as its picture.
        if not level_ridges and left.max() < 0.5 * dark.max():
            return None
    else:
        # Whatever is much thicker than the rules is ink, even where it lies along one.
        thick = 2 * int(np.median([ridge.thickness for ridge in ridges])) + 1
        left = np.maximum(left, opened(dark, thick))
    return mended(left, dark, max(dark.shape) // 60 + 3)


def _level_rules(dark: Array, off_paper: Array) -> tuple[Array, list[Ridge]]:
    """How much of each pixel's darkness is a level rule's, and the rules that cross the middle of the picture."""
    width = dark.shape[1]
    runs = np.pad(dark.T, ((0, -width % RUN), (0, 0)), "edge").reshape(-1, RUN, len(dark))
    # Closing bridges the gaps of a dotted rule.
    strips = closed(runs.mean(axis=1), (3, 1))
    strips[[0, -1]] = runs[[0, -1]].max(axis=1)
    # Off the paper a rule is taken to go on. A sheet's edge must not become a rule, though.
    beyond = dilated(off_paper.T[::RUN], (5, 1))
    continued = np.where(beyond & (beyond.mean(axis=0) < 0.5), 1, strips)
    count = len(strips)
    across = paths = np.minimum(strips, _paths(continued, 0, count))
    # Rules may stop at a margin or fade away. So may the pen's strokes, but those are few and dark.
    spans = [(start, start + count - count * 3 // 10) for start in (0, count * 3 // 20, count * 3 // 10)]
    most_of_the_way = np.minimum(strips, np.maximum.reduce([_paths(continued, *span) for span in spans]))
    ridges = _ridges(most_of_the_way[count // 2])
    many = len(ridges) >= 4 and ridges[2].darkness < 0.7
    pale = len(ridges) >= 2 and ridges[0].darkness < 0.7 * ink_darkness(dark) and ridges[0].thickness < len(dark) / 35
    if many or pale:
        paths = np.maximum(np.minimum(most_of_the_way, 1.5 * ridges[:3][-1].darkness), across)
    else:
        ridges = _ridges(across[count // 2])
    if not ridges or min(ridge.thickness for ridge in ridges) > max(dark.shape) / 18:
        return np.zeros_like(dark), []
    # A path is as dark as its palest point, so let it darken where the rule does for a stretch.
    stretch = opened(dilated(runs.max(axis=1), (1, 3)), (max(3, count // 9), 1))
    paths = dilated(paths, (1, 3))
    rules = np.where(stretch < 2.5 * paths, np.maximum(stretch, paths), paths)
    return rules.T.repeat(RUN, axis=1)[:, :width], ridges


def _ridges(profile: Array) -> list[Ridge]:
    """Darkest first."""
    profile = profile - np.median(profile)
    labels, _ = ndimage.label(profile > max(FAINTEST_RULE, 0.2 * profile.max()))
    pieces = [profile[place] for place in ndimage.find_objects(labels)]
    return sorted((Ridge(piece.max(), int((piece > piece.max() / 2).sum())) for piece in pieces), reverse=True)


def _paths(strips: Array, start: int, stop: int) -> Array:
    """For each place, the palest point on the darkest path that passes through it and spans `start` to `stop`."""
    paths = strips.copy()
    _follow(paths[start:])
    _follow(paths[:stop][::-1])
    return paths


def _follow(strips: Array) -> None:
    """Let no strip be darker than the best of its three neighbours in the strip before."""
    for before, strip in pairwise(strips):
        best = before.copy()
        np.maximum(best[1:], before[:-1], out=best[1:])
        np.maximum(best[:-1], before[1:], out=best[:-1])
        np.minimum(strip, best, out=strip)
