"""Synthetic non-digits: the negative examples from which a network learns its "not a digit" output."""

from collections.abc import Callable

import numpy as np

from webapp.datasets.synthetic.handwriting import generate_digit, generate_strokes, interpolate_spline, warp_strokes
from webapp.network.layers import Array
from webapp.preprocessing.rasterize import Strokes

type Rng = np.random.Generator

# Signs and letters that people try, in the notation of `letterforms`. Those that could be a digit are left out.
SIGNS = [
    "0,0 70,100 / 70,0 0,100",
    "0,50 100,50 / 50,0 50,100",
    "0,100 38,0! 76,100 / 14,64 62,64",
    "0,0 0,100 / 64,0 64,100 / 0,50 64,50",
    "62,0 0,0! 0,100! 62,100 / 0,50 50,50",
    "62,0 0,0! 0,100 / 0,48 50,48",
    "0,0 0,100 / 60,0 2,54! 64,100",
    "0,100 4,0! 46,{70|95}! 88,0! 92,100",
    "0,0 26,100! 52,{10|40}! 78,100! 104,0",
    "0,100 0,0! 68,100! 68,0",
    "0,0 40,100! 80,0",
    "0,0 4,70 42,100 80,70 84,0",
    "0,0 90,0 / 45,0 45,100",
    "76,14 44,0 8,22 2,62 34,100 76,88",
    "0,100 0,0! 44,4 56,28 38,50 2,52 {|! 60,100}",
    "50,30 28,2 2,22 16,62 50,100! 84,62 98,22 72,2 50,30",
    "20,100 50,0! 80,100! 0,38! 100,38! 20,100",
    "0,100 50,0! 100,100! 0,100",
    "0,0 120,0! 120,100! 0,100! 0,0",
    "0,44 50,0! 100,44! 100,100! 0,100! 0,44! 100,44",
    "0,50 100,50 / 66,18 100,50! 66,82",
    "32,0 28,100 / 72,0 68,100 / 0,32 100,32 / 0,68 100,68",
    "0,30 100,30 / 0,70 100,70",
    "30,10 30,30 / 70,10 70,30 / 0,55 22,85 50,94 78,85 100,55",
    "50,0 14,14 0,50 14,86 50,100 86,86 100,50 86,14 50,0 / 34,32 34,38 / 66,32 66,38 / 26,62 50,78 74,62",
    "50,30 38,15 50,0 62,15 50,30! 50,68! 26,100 / 50,68 74,100 / 18,46 82,46",
    "0,70 16,20 60,0 104,20 120,70 {|/ 24,70 36,36 60,26 84,36 96,70}",
    "0,100 0,0! 100,0! 100,100 {|/ -16,0 116,0|/ 0,24 100,24}",
    "0,0 10,40 56,62 102,40 112,0 {|! 0,0}",
    "0,12 36,0 72,12 36,24 0,12! 4,90 36,100 68,90! 72,12 {|/ 72,32 100,36 98,68 70,74}",
    "50,24 16,22 0,56 18,94 50,100 84,92 100,54 82,22 50,26 / 50,34 52,10 62,-10 {|/ 54,14 70,-4 90,0 74,14 54,14}",
    "40,20 28,30 24,50 6,72 14,96 40,102 66,96 74,72 56,50 52,30 40,20 / 40,24 42,8 {50,-6|34,-8}",
    "14,86 16,46 44,14 92,0! 80,48 52,78 14,86 / -8,108 14,86 {50,48|70,24}",
]


def generate_scribble(rng: Rng) -> Strokes:
    probabilities: dict[Callable[[Rng], Strokes], float] = {
        _generate_digit_row: 0.12,
        _generate_digit_column: 0.04,
        _generate_uneven_pair: 0.02,
        _generate_rotated_digit: 0.02,
        _generate_sign: 0.07,
        _generate_tangle: 0.03,
        _generate_outline: 0.07,
        _generate_cloud: 0.03,
        _generate_tube: 0.12,
        _generate_vase: 0.06,
        _generate_decorated_shape: 0.11,
        _generate_assembly: 0.12,
        _generate_stack: 0.06,
        _generate_tool: 0.03,
        _generate_container: 0.05,
        _generate_shading: 0.02,
        _generate_wide_shape: 0.03,
    }
    return list(probabilities)[rng.choice(len(probabilities), p=list(probabilities.values()))](rng)


def _generate_digit_row(rng: Rng) -> Strokes:
    """Digits side by side. 1 is oversampled: it is so narrow that it is easily mistaken for a part of its neighbor."""
    digits = [1 if rng.random() < 0.25 else int(rng.integers(10)) for _ in range(rng.choice([2, 2, 2, 2, 2, 3, 4]))]
    return _generate_digit_sequence(digits, 0, rng.uniform(3, 45), rng)


def _generate_digit_column(rng: Rng) -> Strokes:
    """One digit above another, as in a sum. Two 0s would be an 8, and two 1s a 1 with a gap."""
    return _generate_digit_sequence(
        rng.permutation([rng.integers(10), rng.integers(2, 10)]).tolist(), 1, rng.uniform(6, 55), rng
    )


def _generate_uneven_pair(rng: Rng) -> Strokes:
    """Two digits that differ in baseline and size. 1 is excluded, because it would resemble a stray stroke."""
    first, second = (generate_digit(int(digit), rng) for digit in rng.choice([0, *range(2, 10)], 2))
    size = rng.uniform(0.55, 1.6)
    shift = (rng.uniform(60, 110), rng.uniform(-90, 90))
    return [*first, *(stroke * size + shift for stroke in second)]


def _generate_digit_sequence(digits: list[int], axis: int, gap: float, rng: Rng) -> Strokes:
    strokes = []
    end = 0.0
    for digit in digits:
        size = rng.uniform(0.92, 1.08)
        digit_strokes = [stroke * size for stroke in generate_digit(digit, rng)]
        extent = np.concatenate(digit_strokes)[:, axis]
        shift = rng.normal(0, 5, 2)
        shift[axis] = end - extent.min()
        strokes += [stroke + shift for stroke in digit_strokes]
        end += np.ptp(extent) + gap
    return strokes


def _generate_rotated_digit(rng: Rng) -> Strokes:
    """A digit rotated by 90 degrees, which has the local features of a digit but is not one."""
    angle = rng.choice([-1, 1]) * np.pi / 2
    return [_rotate_points(stroke, angle) for stroke in generate_digit(int(rng.choice([2, 3, 5, 7, 8])), rng)]


def _generate_sign(rng: Rng) -> Strokes:
    return generate_strokes(SIGNS[rng.integers(len(SIGNS))], rng)


def _generate_tangle(rng: Rng) -> Strokes:
    points = rng.uniform(0, 100, (rng.integers(8, 22), 2)) * rng.uniform(0.5, 1, 2)
    return [interpolate_spline(points) if rng.random() < 0.6 else points]


def _generate_outline(rng: Rng) -> Strokes:
    """A closed, star-like shape with too many concavities to be a 0."""
    count = rng.integers(8, 18)
    radii = np.where(np.arange(count) % 2, rng.uniform(0.2, 0.7, count), rng.uniform(0.75, 1, count))
    points = _to_cartesian(np.linspace(0, 2 * np.pi, count, endpoint=False) + rng.normal(0, 0.2, count), radii)
    points = np.vstack([points, points[0]]) * rng.uniform(28, 50, 2)
    return [interpolate_spline(points) if rng.random() < 0.6 else points]


def _generate_cloud(rng: Rng) -> Strokes:
    """A ring of bumps or spikes."""
    angles = np.linspace(0, 2 * np.pi, 90)
    bumps = np.abs(np.sin(angles * rng.integers(6, 15) / 2 + np.sin(angles + rng.uniform(0, 7))))
    radii = 1 + rng.choice([-1, 1, 1]) * rng.uniform(0.18, 0.4) * bumps
    return warp_strokes([_to_cartesian(angles, radii) * rng.uniform(28, 50, 2)], rng)


def _generate_tube(rng: Rng) -> Strokes:
    """A banana, a leg, a knife or a snake: both edges of something long, which may bend and swell."""
    joint_count = rng.integers(3, 7)
    headings = rng.uniform(0, 7) + np.cumsum(rng.normal(0, rng.choice([0.05, 0.4, 0.9]), joint_count))
    centerline = np.cumsum(_to_cartesian(headings, np.full(joint_count, 110 / (joint_count - 1))), axis=0)
    half_widths = rng.uniform(7.5, 14) * rng.uniform(0.7, 1.4, joint_count)
    half_widths[[0, -1]] *= rng.choice([0, 1, 1], 2)
    normals = _to_cartesian(headings + np.pi / 2, half_widths)
    edges = np.vstack(
        [
            interpolate_spline(centerline + normals),
            interpolate_spline(centerline - normals)[::-1],
            centerline[0] + normals[0],
        ]
    )
    ends = centerline[rng.choice([0, 1, -1], rng.integers(3))]
    return warp_strokes([edges, *(_generate_primitive(rng) * rng.uniform(6, 18, 2) + end for end in ends)], rng)


def _generate_vase(rng: Rng) -> Strokes:
    """A bottle, a bulb or a mushroom: an outline with a wide part and a neck, the same on the left and the right."""
    level_count = rng.integers(5, 8)
    is_neck = np.arange(level_count) < rng.integers(2, level_count - 1)
    half_widths = np.where(is_neck, rng.uniform(5, 12), rng.uniform(20, 45)) * rng.uniform(0.75, 1.15, level_count)
    side = np.column_stack([half_widths, np.linspace(0, 100, level_count) + rng.normal(0, 4, level_count)])
    points = np.vstack([side, side[::-1] * (-1, 1), side[0]])
    outline = interpolate_spline(points) if rng.random() < 0.7 else points
    return warp_strokes([_rotate_points(outline, rng.choice([0, np.pi, rng.uniform(0, 7)]))], rng)


def _generate_shading(rng: Rng) -> Strokes:
    """A region filled by zigzag hatching."""
    turn_count = rng.integers(8, 30)
    points = np.column_stack([np.linspace(-1, 1, turn_count), (-1) ** np.arange(turn_count)]) + rng.normal(
        0, 0.2, (turn_count, 2)
    )
    return [_rotate_points(points * rng.uniform(18, 50, 2), rng.uniform(0, np.pi))]


def _generate_decorated_shape(rng: Rng) -> Strokes:
    """A face, a clock, a window or a sun: a ring or a box with things in or on it.

    There are always at least two, because a ring with one line or dot is a way to write 0.
    """
    size = rng.uniform(28, 50, 2)
    strokes = [(_generate_ring(rng) if rng.random() < 0.55 else _generate_box(rng)) * size]
    style = rng.random()
    for _ in range(rng.integers(2, 7)):
        if style < 0.5:
            strokes.append(
                _generate_primitive(rng) * size * rng.uniform(0.08, 0.5, 2) + rng.uniform(-0.5, 0.5, 2) * size
            )
        elif style < 0.75:
            strokes.append(_to_cartesian(np.full(2, rng.uniform(0, 7)), np.array([1, rng.uniform(1.3, 1.8)])) * size)
        else:
            strokes.append(
                _generate_primitive(rng) * rng.uniform(6, 20, 2)
                + _to_cartesian(rng.uniform(0, 7, 1), np.ones(1)) * size
            )
    if style < 0.08:
        strokes[1:] = [strokes[0] * rng.uniform(0.3, 0.7)]
    return warp_strokes(strokes, rng)


def _generate_assembly(rng: Rng) -> Strokes:
    """Primitives attached to one another, as in most doodles."""
    strokes = [_generate_primitive(rng) * rng.uniform(15, 45, 2)]
    for _ in range(rng.integers(3, 8)):
        part = _generate_primitive(rng) * rng.uniform(5, 30, 2)
        parent = strokes[rng.integers(len(strokes))]
        strokes.append(part - rng.choice(part) + rng.choice(parent) + rng.normal(0, 3, 2))
    return warp_strokes(strokes, rng)


def _generate_stack(rng: Rng) -> Strokes:
    """A tree, a lamp or a bottle: shapes stacked along one line."""
    strokes = []
    bottom = 0.0
    for level in range(rng.integers(2, 4)):
        size = np.array([rng.uniform(16, 42), rng.uniform(10, 30)])
        if level == 1:
            size = np.array([rng.uniform(1, 9), rng.uniform(12, 40)])
        shape = _generate_box(rng) if level == 1 else _generate_primitive(rng)
        strokes.append(shape * size + (rng.normal(0, 1), bottom + size[1]))
        for _ in range(rng.integers(0, 3) if level == 0 else 0):
            strokes.append(_generate_primitive(rng) * size * rng.uniform(0.3, 1) + (0, size[1]))
        bottom += 2 * size[1] * rng.uniform(0.85, 1)
    angle = rng.choice([0, 0, np.pi]) + rng.normal(0, 0.3)
    return warp_strokes([_rotate_points(stroke, angle) for stroke in strokes], rng)


def _generate_tool(rng: Rng) -> Strokes:
    """A broom, a hammer or a spade: its head is wide, unlike a 1, and filled in, unlike a 6 or a 9."""
    handle = _generate_box(rng) * (rng.choice([0, 0, 3, 6]), 45)
    size = np.array([rng.uniform(16, 32), rng.uniform(8, 22)])
    head = [shape * size - (0, 45 + size[1]) for shape in (_generate_box(rng), _generate_primitive(rng))]
    angle = rng.choice([0, np.pi]) + rng.normal(0, 0.5)
    return warp_strokes([_rotate_points(stroke, angle) for stroke in (handle, *head)], rng)


def _generate_container(rng: Rng) -> Strokes:
    """A bag, a cup or a door: a box that may taper, with a handle, a lid or something small on its front."""
    size = rng.uniform(22, 48, 2)
    box = _generate_box(rng)
    box[:, 0] *= 1 + rng.normal(0, 0.15) * box[:, 1]
    extras = [
        _to_cartesian(np.linspace(np.pi, 2 * np.pi, 10), np.ones(10)) * rng.uniform(0.35, 0.85, 2) + (0, -1),
        _to_cartesian(np.linspace(-np.pi / 2, np.pi / 2, 10), np.ones(10)) * rng.uniform(0.4, 0.7, 2) + (1, 0),
        np.linspace((-1, 0), (1, 0), 5) + np.array([0, rng.uniform(-0.75, -0.55)]),
        _generate_ring(rng) * rng.uniform(0.08, 0.25) + rng.uniform(-0.7, 0.7, 2),
    ]
    chosen = [extras[index] for index in rng.choice(len(extras), rng.integers(1, 3), replace=False)]
    return warp_strokes([stroke * size for stroke in (box, *chosen)], rng)


def _generate_wide_shape(rng: Rng) -> Strokes:
    """A primitive that is at least 1.8 times as wide as it is tall."""
    shape = _generate_primitive(rng) * (50, rng.uniform(1, 22))
    width, height = np.ptp(shape, axis=0)
    return (
        warp_strokes([_rotate_points(shape, rng.normal(0, 0.15))], rng)
        if width > 1.8 * height
        else _generate_wide_shape(rng)
    )


def _generate_primitive(rng: Rng) -> Array:
    """A ring, box, line, arc, triangle or zigzag, with coordinates from about -1 to 1."""
    kind = rng.integers(6)
    if kind < 2:
        return (_generate_ring, _generate_box)[kind](rng)
    if kind == 2:
        return _rotate_points(np.linspace((-1, 0), (1, 0), 5), rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]))
    if kind == 3:
        return _to_cartesian(rng.uniform(0, 7) + np.linspace(0, rng.uniform(2, 4), 10), np.ones(10))
    if kind == 4:
        return _rotate_points(np.array([(-1, 1), (0, -1), (1, 1), (-1, 1)]), rng.choice([0, np.pi, rng.uniform(0, 7)]))
    tooth_count = rng.integers(4, 10)
    zigzag = np.column_stack(
        [np.linspace(-1, 1, tooth_count), (-1) ** np.arange(tooth_count) * rng.uniform(0.4, 1, tooth_count)]
    )
    return _rotate_points(interpolate_spline(zigzag), rng.choice([0, np.pi / 2]))


def _generate_ring(rng: Rng) -> Array:
    return _to_cartesian(rng.uniform(0, 7) + np.linspace(0, rng.uniform(6, 6.8), 20), rng.normal(1, 0.03, 20))


def _generate_box(rng: Rng) -> Array:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) + rng.normal(0, 0.1, (5, 2))
    return np.concatenate([np.linspace(corners[side], corners[side + 1], 4) for side in range(4)])


def _to_cartesian(angles: Array, radii: Array) -> Array:
    return np.column_stack([np.cos(angles) * radii, np.sin(angles) * radii])


def _rotate_points(points: Array, angle: float) -> Array:
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
