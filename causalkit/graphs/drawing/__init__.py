"""Draw a DAG. Graphviz places the nodes and matplotlib paints them; both load on first use."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

import networkx as nx

from causalkit.names import Names, as_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_dag(
    g: nx.DiGraph,
    path: str | PathLike[str] | None = None,
    title: str = "",
    pos: Mapping[str, Sequence[float]] | None = None,
    treatment: str | None = None,
    outcome: str | None = None,
    *,
    adjust: Names = (),
) -> "Figure":
    """Draw the graph."""
    from causalkit.graphs.drawing.paint import Marks, paint
    from causalkit.pictures import save

    treatment = g.graph.get("treatment") if treatment is None else treatment
    outcome = g.graph.get("outcome") if outcome is None else outcome
    figure = paint(g, Marks(treatment, outcome, as_names(adjust)), title, pos)
    if path is not None:
        save(figure, path)
    figure.show_in_notebook()
    return figure
