"""A minimal separator for every pair of observed nodes that has one.

Take the later node of a pair, and fence it in with the nearest observed nodes: its parents,
unless some are latent. The separator is the part of that fence which the earlier node can reach.
Many earlier nodes share a fence, so one pass over the graph serves them all.
"""

from collections import defaultdict
from collections.abc import Iterator

from causalkit._graphs.bitsets import members, union
from causalkit._graphs.numbered import Numbered


def minimal_separators(dag: Numbered) -> Iterator[tuple[int, int, int]]:
    """`(earlier, later, separator)` for each separable pair; the separator is a bit set."""
    seen: list[int] = []
    for later in range(len(dag.names)):
        if dag.latent >> later & 1:
            continue
        for fence, group in _fences(dag, later, seen).items():
            if not group:
                continue
            reach = _posts_in_reach(dag, later, fence, group)
            for earlier in group:
                yield earlier, later, reach[earlier]
        seen.append(later)


def _fences(dag: Numbered, later: int, seen: list[int]) -> dict[int, list[int]]:
    """The earlier nodes, grouped by the fence that keeps them from `later`.

    A node that would have to be part of its own fence cannot be separated, and is left out.
    """
    if not dag.family[later] & dag.latent:
        parents = set(dag.parents[later])
        return {dag.family[later] ^ 1 << later: [node for node in seen if node not in parents]}

    # A latent parent's other children join the fence if they are ancestors of the pair.
    at_stake = _moral_spread(dag, later, within=(2 << later) - 1, through=dag.latent)
    fences: dict[int, int] = {}
    groups = defaultdict(list)
    for node in seen:
        within = (dag.ancestors[node] | dag.ancestors[later]) & at_stake
        if within not in fences:
            near = _moral_spread(dag, later, within, through=dag.latent)
            fences[within] = near & ~dag.latent & ~(1 << later)
        if not fences[within] >> node & 1:
            groups[fences[within]].append(node)
    return groups


def _moral_spread(dag: Numbered, start: int, within: int, through: int) -> int:
    """What `start` reaches through the families of `within`, passing only nodes in `through`."""
    reached = 1 << start
    todo = [start]
    for node in todo:
        near = dag.family[node]
        for child in dag.children[node]:
            if within >> child & 1:
                near |= dag.family[child]
        if new := near & ~reached:
            reached |= new
            todo += members(new & through)
    return reached


def _posts_in_reach(dag: Numbered, later: int, fence: int, group: list[int]) -> list[int]:
    """For each node of the group, the nodes of the fence that it reaches without crossing it."""
    reach = [0] * later
    inside = union(dag.ancestors, fence) | dag.ancestors[later]
    for post in members(fence):
        reach[post] = 1 << post
    # Among the fence's ancestors, nodes that are connected reach the same posts.
    left = inside & ~fence & ~(1 << later)
    while left:
        region = _moral_spread(dag, left.bit_length() - 1, inside, through=left)
        for node in members(region & left):
            reach[node] = region & fence
        left &= ~region
    # Any other node reaches what its parents do.
    for node in range(group[-1] + 1):
        if not inside >> node & 1:
            posts = 0
            for parent in dag.parents[node]:
                posts |= reach[parent]
            reach[node] = posts
    return reach
