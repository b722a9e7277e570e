"""Part the arrows that Graphviz draws on top of each other.

Graphviz steers each arrow round the nodes, but not clear of other arrows. With nodes in a row, as
when `pos` orders them in time, long arrows merge into one line, and nobody can tell which cause
goes with which effect. Only such arrows are changed here. A point is the complex number x + iy.
"""

from collections import Counter

import numpy as np

from causalkit._drawing.layout import HEAD_LENGTH, Arrow, Edge, Node

CELL = 2  # the side of a square in the grid that records what is drawn where: about a line's width
MAX_SHARED = 20  # two arrows that touch for longer than this look merged, not crossed
CLEARANCE = 4  # between an arc and a node that it passes
# The angles at which an arc may leave the straight line, gentlest first and to either side.
ANGLES = [side * np.radians(degrees) for degrees in range(5, 90, 10) for side in (1, -1)]


def part_merged_arrows(nodes: dict[str, Node], arrows: dict[Edge, Arrow]) -> dict[Edge, Arrow]:
    """Replace each arrow that runs along another by the gentlest arc that does so least."""
    node_at = {cell: name for name, node in nodes.items() for cell in _cells(_area(node))}
    arrow_at: dict[complex, Edge] = {}
    parted = dict(arrows)
    # Long arrows go first and keep Graphviz's route, as they have the most nodes to get round.
    for edge in sorted(arrows, key=lambda edge: -len(trace(arrows[edge]))):
        least = _shared_length(_cells(trace(arrows[edge])), arrow_at)
        for angle in ANGLES:
            if least <= MAX_SHARED:
                break
            arc = _arc(nodes[edge[0]], nodes[edge[1]], angle)
            cells = _cells(trace(arc))
            misses_other_nodes = set(map(node_at.get, cells)) <= {*edge, None}
            if misses_other_nodes and (shared := _shared_length(cells, arrow_at)) < least:
                parted[edge], least = arc, shared
        # With the cells beside it, so that lines on two sides of a cell's border still touch.
        thick = trace(parted[edge]) + CELL * np.array([[0], [1], [-1], [1j], [-1j]])
        arrow_at |= dict.fromkeys(_cells(thick), edge)
    return parted


def _shared_length(cells: list[complex], arrow_at: dict[complex, Edge]) -> int:
    """Return the greatest length for which a line through these cells touches one arrow."""
    touches = Counter(filter(None, map(arrow_at.get, cells)))
    return CELL * max(touches.values(), default=0)


def trace(arrow: Arrow) -> np.ndarray:
    """Return points along the arrow's shaft, one cell apart."""
    p = np.array([complex(*point) for point in arrow.shaft])[:, None]
    t = np.linspace(0, 1, 40)
    s = 1 - t
    curve = np.ravel(
        s**3 * p[:-1:3] + 3 * s**2 * t * p[1::3] + 3 * s * t**2 * p[2::3] + t**3 * p[3::3]
    )
    distance = np.abs(np.diff(curve, prepend=curve[0])).cumsum()
    return np.interp(np.arange(0, distance[-1], CELL), distance, curve)


def _arc(cause: Node, effect: Node, angle: float) -> Arrow:
    """Return the arrow that leaves one node, and meets the other, at this angle to the line."""
    line = complex(*effect.centre) - complex(*cause.centre)
    outward = np.exp(1j * (np.angle(line) + angle))
    backward = -np.exp(1j * (np.angle(line) - angle))
    start, tip = _outline(cause, outward), _outline(effect, backward)
    end = tip + HEAD_LENGTH * backward
    third = abs(end - start) / 3
    shaft = start, start + third * outward, end + third * backward, end
    return Arrow(tuple((p.real, p.imag) for p in map(complex, shaft)), (tip.real, tip.imag))


def _outline(node: Node, direction: complex) -> complex:
    """Return the point just outside the node, in this direction from its centre."""
    x, y = direction.real / (node.width / 2), direction.imag / (node.height / 2)
    radius = 1 / (max(abs(x), abs(y)) if node.boxed else np.hypot(x, y))
    return complex(complex(*node.centre) + (radius + 1.5) * direction)  # 1.5 clears the pen


def _area(node: Node) -> np.ndarray:
    """Return points that fill the rectangle round the node."""
    x, y = node.width / 2 + CLEARANCE, node.height / 2 + CLEARANCE
    return complex(*node.centre) + np.arange(-x, x, CELL)[:, None] + 1j * np.arange(-y, y, CELL)


def _cells(points: np.ndarray) -> list[complex]:
    return (points / CELL).round().ravel().tolist()
