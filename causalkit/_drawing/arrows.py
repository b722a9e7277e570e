"""The line that each arrow takes: straight if it can be, else the gentlest clear curve."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from causalkit._drawing.layout import Edge, Layout

Cell = tuple[int, int]

CELL = 3  # the side of a square of the grid that records what is drawn where, in points
STEP = 2  # between the points of a line
CLEARANCE = 6  # between an arrow and a node that it passes
TIP_GAP = 1  # between an arrow and its own two nodes
HEAD = 9  # the length of an arrowhead
BENDS = (0.04, 0.08, 0.13, 0.19, 0.26, 0.35, 0.5, 0.65, 0.8, 1.0)  # as shares of the arrow's length

# What a line pays, in units of one cell shared with another arrow.
THROUGH_A_NODE = 1000
PER_BEND = 60
DETOUR = 24
PER_POINT = 0.08  # of length


def route_arrows(layout: Layout) -> dict[Edge, np.ndarray]:
    """Each arrow as a row of points, from the edge of its cause to the edge of its effect."""
    owners = _node_cells(layout)
    ink: set[Cell] = set()
    lines = {}
    # Short arrows go first, as they have the least room to give way.
    for edge in sorted(layout.detours, key=lambda edge: _length(layout, edge)):
        lines[edge] = line = _cheapest_line(layout, edge, owners, ink)
        ink |= _around(_cells(line), 1) | _around(_cells(line[-HEAD // STEP :]), 2)
    return lines


def _cheapest_line(
    layout: Layout, edge: Edge, owners: dict[Cell, str], ink: set[Cell]
) -> np.ndarray:
    least, best = np.inf, layout.detours[edge]
    shortest = _length(layout, edge) - sum(layout.shapes[node].radii.max() for node in edge)
    for price, controls in sorted(_candidates(layout, edge), key=lambda pair: pair[0]):
        if price >= least:
            break
        line = _trim(_trace(controls), layout, edge)
        cells = _cells(line)
        price += THROUGH_A_NODE * sum(owners.get(cell, edge[0]) not in edge for cell in cells)
        price += _crowding(cells, ink) + PER_POINT * (STEP * len(line) - shortest)
        if price < least:
            least, best = price, line
    return best


def _crowding(cells: list[Cell], ink: set[Cell]) -> float:
    """A clean crossing costs little; running beside another arrow, or a hidden head, a lot."""
    cost, run = 0.0, 0
    for cell in cells:
        run = run + 1 if cell in ink else 0
        cost += run / 8
    return cost + 4 * sum(cell in ink for cell in cells[-HEAD // STEP :])


def _candidates(layout: Layout, edge: Edge) -> Iterator[tuple[float, np.ndarray]]:
    """Cubic Bezier control points, each with the price of its shape."""
    start, end = (layout.centres[node] for node in edge)
    along = end - start
    across = np.array([-along[1], along[0]])
    for bend in (0, *BENDS, *(-bend for bend in BENDS)):
        first, second = (start + share * along + 2 / 3 * bend * across for share in (0.3, 0.7))
        yield PER_BEND * abs(bend), np.array([start, first, second, end])
    yield DETOUR, layout.detours[edge]


def _trace(controls: np.ndarray) -> np.ndarray:
    """Points along a chain of cubic Bezier curves, evenly spaced."""
    t = np.linspace(0, 1, 60)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t**2, t**3])
    curve = np.vstack([weights @ controls[i : i + 4] for i in range(0, len(controls) - 1, 3)])
    travelled = np.r_[0, np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / STEP) + 2)
    return np.column_stack([np.interp(stops, travelled, axis) for axis in curve.T])


def _trim(line: np.ndarray, layout: Layout, edge: Edge) -> np.ndarray:
    outside = [layout.shapes[n].reach(line - layout.centres[n], TIP_GAP) > 1 for n in edge]
    return line[outside[0] & outside[1]]


def _node_cells(layout: Layout) -> dict[Cell, str]:
    owners: dict[Cell, str] = {}
    for node, shape in layout.shapes.items():
        width, height = shape.radii + CLEARANCE
        offsets = np.mgrid[-width:width:2, -height:height:2].reshape(2, -1).T
        covered = offsets[shape.reach(offsets, CLEARANCE) <= 1] + layout.centres[node]
        owners |= dict.fromkeys(_cells(covered), node)
    return owners


def _length(layout: Layout, edge: Edge) -> float:
    return float(np.linalg.norm(layout.centres[edge[0]] - layout.centres[edge[1]]))


def _cells(points: np.ndarray) -> list[Cell]:
    return list(zip(*(points // CELL).astype(int).T.tolist(), strict=True))


def _around(cells: list[Cell], steps: int) -> set[Cell]:
    moves = list(product(range(-steps, steps + 1), repeat=2))
    return {(x + right, y + up) for x, y in cells for right, up in moves}
