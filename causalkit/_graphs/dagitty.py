"""Exchanging graphs with dagitty.net (Textor et al. 2016), as the text in its "Model code" box."""

from collections import defaultdict
from difflib import get_close_matches
from itertools import chain, count, product

import networkx as nx

from causalkit._graphs.checks import by_name, check_dag, check_nodes, in_reading_order
from causalkit._graphs.dagitty_tokens import Token, error_at, node_name, quote, tokens

# The limits are far above any drawn graph, and stop a wrong file from taking minutes to read.
MOST_CHARACTERS = 2_000_000
MOST_ARROWS = 200_000  # as written out, so {a b} -> {c d} is four
MOST_NESTING = 50  # well inside Python's limit on recursion

NAMES = ("word", "quoted")
GRAPH_TYPES = ("dag", "pdag", "cpdag", "mag", "pag", "graph", "digraph")
ROLES = {
    **dict.fromkeys(["exposure", "e", "source", "treatment"], "treatment"),
    **dict.fromkeys(["outcome", "o", "target"], "outcome"),
    **dict.fromkeys(["latent", "l", "unobserved", "u"], "latent"),
    **dict.fromkeys(["adjusted", "a"], "adjusted"),
    **dict.fromkeys(["selected", "s"], "selected"),
}


def from_dagitty(text: str) -> nx.DiGraph:
    """The graph that dagitty's text describes. Malformed text is refused with its line number.

    A node marked `[exposure]` or `[outcome]` goes to `g.graph["treatment"]` or
    `g.graph["outcome"]`, unless several are. `a <-> b` becomes a fresh latent parent of both.

    Parameters
    ----------
    text : str
        The "Model code" of dagitty.net, or just arrows such as `a -> b -> c`. It is the text
        itself, not the name of a file.

    Examples
    --------
    >>> g = from_dagitty("dag { email [exposure]; email -> orders; email <-> orders }")
    >>> sorted(g.edges), g.graph
    ([('U1', 'email'), ('U1', 'orders'), ('email', 'orders')], {'treatment': 'email'})
    """
    if not isinstance(text, str):
        raise ValueError(
            f"from_dagitty takes text, not a {type(text).__name__}; for a file, pass "
            "Path(name).read_text(encoding='utf-8')."
        )
    if len(text) > MOST_CHARACTERS:
        raise ValueError(
            f"The graph text is longer than {MOST_CHARACTERS:,} characters; check that it is the "
            "right file, or build the graph with make_dag."
        )
    reader = _Reader(text)
    reader.read_graph()
    return _build(reader)


def to_dagitty(g: nx.DiGraph) -> str:
    """The graph as text to paste into dagitty.net, which `from_dagitty` reads back.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph. Its latent nodes are marked, and so are `g.graph["treatment"]` and
        `g.graph["outcome"]` if they are set.

    Examples
    --------
    >>> print(to_dagitty(from_dagitty('"ad spend" -> sales; sales [outcome]')), end="")
    dag {
    "ad spend"
    sales [outcome]
    "ad spend" -> sales
    }
    """
    check_dag(g)
    marks = defaultdict(list)
    for role, mark in ("treatment", "exposure"), ("outcome", "outcome"):
        for node in check_nodes(g, g.graph.get(role)):
            marks[node].append(mark)
    spelt = {node: quote(str(node)) for node in by_name(g)}
    lines = []
    for node, name in spelt.items():
        own = marks[node] + (["latent"] if g.nodes[node].get("latent") else [])
        lines.append(f"{name} [{','.join(own)}]" if own else name)
    lines += [f"{spelt[a]} -> {spelt[b]}" for a, b in sorted(g.edges())]
    return "\n".join(["dag {", *lines, "}\n"])


class _Reader:
    """Reads this grammar from left to right, with one method for each rule.

    graph      = ["dag" [name]] "{" statements "}"  |  statements
    statement  = name "=" value  |  term (arrow term)* ["[" attributes "]"]
    term       = name  |  "{" statements "}"
    """

    def __init__(self, text: str) -> None:
        self.rest = tokens(text)
        self.next = next(self.rest)
        self.nodes: dict[str, None] = {}
        self.arrows: dict[tuple[str, str], int] = {}  # each with its line
        self.confounded: set[tuple[str, str]] = set()
        self.marked: defaultdict[str, set[str]] = defaultdict(set)
        self.written = 0

    def take(self) -> Token:
        token, self.next = self.next, next(self.rest)
        return token

    def read_graph(self) -> None:
        if self.next.kind == "end":
            raise error_at(1, "there is no graph here; write one as dag { a -> b }.")
        if self.skip_header():
            self.read_term(depth=0)
            while self.next.kind == ";":
                self.take()
        else:
            self.read_statements(depth=0)
        if self.next.kind == "}":
            raise error_at(self.next.line, "this } closes nothing; remove it, or add its {.")
        if self.next.kind != "end":
            raise error_at(self.next.line, "text follows the graph's last }; move it inside.")

    def skip_header(self) -> bool:
        first, second, third = self.next, next(self.rest), next(self.rest)
        self.rest = chain([second, third], self.rest)
        named = first.text.lower() in GRAPH_TYPES and second.kind in NAMES and third.kind == "{"
        if first.kind != "word" or not (named or second.kind == "{"):
            return False
        if first.text.lower() != "dag":
            raise error_at(first.line, f"a {first.text!r} is not a DAG; start with dag {{.")
        while self.next.kind != "{":
            self.take()
        return True

    def read_statements(self, depth: int) -> dict[str, None]:
        """Returns the nodes named, since an arrow to a group goes to them all."""
        named: dict[str, None] = {}
        while self.next.kind not in ("}", "end"):
            if self.next.kind in (";", ","):
                self.take()
            else:
                named |= self.read_statement(depth)
        return named

    def read_statement(self, depth: int) -> dict[str, None]:
        start = self.next
        left = self.read_term(depth)
        if self.next.kind == "=" and start.kind in NAMES:  # a setting, such as bb="0,0,1,1"
            self.read_value()
            return {}
        named = dict(left)
        self.nodes |= left
        has_arrows = self.next.kind == "arrow"
        while self.next.kind == "arrow":
            arrow = self.take()
            if self.next.kind not in (*NAMES, "{"):
                raise error_at(arrow.line, f"nothing follows {arrow.text}; name the other node.")
            right = self.read_term(depth)
            self.join(left, arrow, right)
            self.nodes |= right
            named |= right
            left = right
        for (key, value), line in self.read_attributes().items():
            if not has_arrows:  # after an arrow they describe the arrow, as in dagitty
                self.mark(left, key, value, line)
        return named

    def read_term(self, depth: int) -> dict[str, None]:
        token = self.take()
        if token.kind in NAMES:
            return {node_name(token): None}
        if token.kind != "{":
            raise error_at(
                token.line,
                f"{token.text} is out of place; write arrows as a -> b, and roles on their own, "
                "as a [latent].",
            )
        if depth > MOST_NESTING:
            raise error_at(token.line, f"groups nest more than {MOST_NESTING} deep; flatten them.")
        named = self.read_statements(depth + 1)
        if self.take().kind != "}":
            raise error_at(token.line, "a { is never closed; add the missing }.")
        return named

    def read_attributes(self) -> dict[tuple[str, str | None], int]:
        """Each `(key, value)` once, with its line."""
        attributes: dict[tuple[str, str | None], int] = {}
        if self.next.kind != "[":
            return attributes
        opening = self.take()
        while (token := self.take()).kind != "]":
            if token.kind in NAMES:
                value = self.read_value().lower() if self.next.kind == "=" else None
                attributes.setdefault((token.text.lower(), value), token.line)
            elif token.kind not in (",", ";"):
                raise error_at(opening.line, "a [ is never closed; add the missing ].")
        return attributes

    def read_value(self) -> str:
        equals = self.take()
        if self.next.kind not in NAMES:
            raise error_at(equals.line, 'no value follows =; write one, as in pos="0,1".')
        return self.take().text

    def join(self, left: dict[str, None], arrow: Token, right: dict[str, None]) -> None:
        self.written += len(left) * len(right)
        if self.written > MOST_ARROWS:
            raise error_at(arrow.line, f"there are over {MOST_ARROWS:,} arrows; use fewer.")
        for a, b in product(left, right):
            if arrow.text != "<->":
                self.arrows.setdefault((a, b) if arrow.text == "->" else (b, a), arrow.line)
            elif a == b:
                raise error_at(arrow.line, f"<-> joins {a!r} to itself; name two nodes.")
            else:
                self.confounded.add((min(a, b), max(a, b)))

    def mark(self, nodes: dict[str, None], key: str, value: str | None, line: int) -> None:
        role = ROLES.get(key)
        if role is None:
            # Other attributes are ignored, but a mistyped role would change the answers.
            if value is None and (near := get_close_matches(key, ROLES, n=1, cutoff=0.75)):
                raise error_at(line, f"{key!r} is no role; did you mean {near[0]!r}?")
        elif value is not None and value not in ("1", "true"):
            raise error_at(line, f"a role takes no value; write [{key}], or leave it out.")
        elif role == "selected":
            raise error_at(
                line,
                "selection into the sample is not supported; remove [selected], and put that "
                "node in z to see what selecting on it does.",
            )
        else:
            self.marked[role].update(nodes)


def _build(reader: _Reader) -> nx.DiGraph:
    g = nx.DiGraph()
    g.add_nodes_from((node, {"latent": node in reader.marked["latent"]}) for node in reader.nodes)
    g.add_edges_from(list(reader.arrows))
    fresh = (name for i in count(1) if (name := f"U{i}") not in reader.nodes)
    for (a, b), parent in zip(sorted(reader.confounded), fresh, strict=False):
        g.add_node(parent, latent=True)
        g.add_edges_from([(parent, a), (parent, b)])
    for role in "treatment", "outcome":
        if len(reader.marked[role]) == 1:
            (g.graph[role],) = reader.marked[role]
    try:
        return in_reading_order(g)
    except ValueError as cycle:
        line = max(reader.arrows[arrow] for arrow in nx.find_cycle(g))
        raise error_at(line, str(cycle).replace("The", "the", 1)) from None
