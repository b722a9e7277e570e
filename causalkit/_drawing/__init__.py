"""Draw a DAG. Graphviz lays it out and matplotlib paints it; both load on first use.

layout.py     a laid-out graph, as plain data
place.py      gets that layout from Graphviz
arcs.py       parts the few arrows that Graphviz draws on top of each other
paint.py      paints a layout with matplotlib
notebook.py   shows the picture in a notebook
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

import networkx as nx

from causalkit._graphs import checks
from causalkit._graphs.separation import open_backdoor_path
from causalkit._names import Names

if TYPE_CHECKING:
    from causalkit.pictures import Picture

# Beyond these sizes a picture takes long to make, and is too dense to read.
MOST_NODES = 500
MOST_ARROWS = 600
MOST_SPAN = 3_000  # layers crossed, over all arrows: a complete graph of 26 nodes


def draw_dag(
    g: nx.DiGraph,
    path: str | PathLike[str] | None = None,
    title: str = "",
    pos: Mapping[str, Sequence[float]] | None = None,
    treatment: str | None = None,
    outcome: str | None = None,
    *,
    adjust: Names | None = None,
) -> "Picture":
    """Draw the graph with causes on the left, and return it as a matplotlib figure.

    Latent nodes are dashed. A notebook shows the picture once, wherever in the cell the call is.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph. The limit is 500 nodes and 600 arrows, or fewer if most arrows are long.
    path : str or path, optional
        A file to save the picture to, such as "figures/email.png". Missing folders are made.
    title : str, optional
        The text to show above the graph.
    pos : dict, optional
        Your own position (x, y) for every node, in any unit, with y running upwards. The positions
        keep their proportions, and are enlarged until the arrows fit.
    treatment : str, optional
        The node to colour blue. The default is the graph's own, `g.graph["treatment"]`, if any.
    outcome : str, optional
        The node to colour orange. The default is the graph's own, `g.graph["outcome"]`, if any.
    adjust : str or collection of str, optional
        The nodes that are adjusted for, which are drawn as boxes. If they leave a backdoor path
        from the treatment to the outcome open, one such path is red. Pass an empty collection to
        see a path that is open with nothing adjusted for. By default no path is marked.

    Examples
    --------
    >>> g = nx.DiGraph([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> figure = draw_dag(g, treatment="email", outcome="orders", adjust="habit")
    >>> figure.alt
    'Causal graph: email -> orders; habit -> email, orders. Adjusted for: habit.'
    """
    checks.check_dag(g)
    if not g:
        raise ValueError("The graph has no nodes; add some before drawing it.")
    if not is_drawable(g):
        raise ValueError(
            f"A graph of {len(g):,} nodes and {len(g.edges):,} arrows is too large or too tangled "
            "to draw; draw a part of it, g.subgraph(...)."
        )
    roles = {role: node for role, node in g.graph.items() if node in g}  # a subgraph may lack one
    treatment = roles.get("treatment") if treatment is None else treatment
    outcome = roles.get("outcome") if outcome is None else outcome
    checks.check_nodes(g, [node for node in (treatment, outcome) if node is not None])
    adjusted = checks.check_nodes(g, adjust)
    open_path = None
    if treatment is not None and outcome is not None:
        checks.check_question(g, treatment, outcome, adjusted, latent_ok=True)
        if adjust is not None:
            open_path = open_backdoor_path(g, treatment, outcome, adjusted)

    from causalkit._drawing.paint import Marks, paint
    from causalkit.pictures import save

    figure = paint(g, Marks(treatment, outcome, adjusted, open_path or ()), title or "", pos)
    if path is not None:
        save(figure, path)
    figure.show_in_notebook()
    return figure


def is_drawable(g: nx.DiGraph) -> bool:
    """Say whether the picture is worth the wait. Arrows that cross many layers cost the most."""
    layer = {node: i for i, nodes in enumerate(nx.topological_generations(g)) for node in nodes}
    for node in reversed(layer):  # as Graphviz does, move a node up to its effects if that pays
        if g.out_degree(node) >= max(g.in_degree(node), 1):
            layer[node] = min(layer[effect] for effect in g[node]) - 1
    span = sum(layer[effect] - layer[cause] for cause, effect in g.edges)
    return len(g) <= MOST_NODES and len(g.edges) <= MOST_ARROWS and span <= MOST_SPAN
