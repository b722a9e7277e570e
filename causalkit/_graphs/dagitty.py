"""Exchanging graphs with dagitty.net (Textor et al. 2016), as the text in its "Model code" box."""

from collections import defaultdict
from difflib import get_close_matches
from itertools import chain, count, product

import networkx as nx

from causalkit._graphs.checks import by_name, check_dag, check_nodes, find_cycle, in_reading_order
from causalkit._graphs.dagitty_tokens import Token, error_at, node_name, quote, tokens
from causalkit._names import as_names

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
    return _Reader(text).read_graph()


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
    marked = {
        "exposure": check_nodes(g, g.graph.get("treatment")),
        "outcome": check_nodes(g, g.graph.get("outcome")),
        "latent": {node for node, latent in g.nodes(data="latent") if latent},
    }
    spelt = {node: quote(str(node)) for node in by_name(g)}
    lines = []
    for node, name in spelt.items():
        marks = ",".join(mark for mark, nodes in marked.items() if node in nodes)
        lines.append(f"{name} [{marks}]" if marks else name)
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
        self.g = nx.DiGraph()  # each arrow keeps its line, in case it closes a cycle
        self.confounded: set[tuple[str, str]] = set()
        self.marked: defaultdict[str, set[str]] = defaultdict(set)
        self.written = 0

    def take(self) -> Token:
        """Move on by one token, and return the one that was next."""
        token, self.next = self.next, next(self.rest)
        return token

    def accept(self, *kinds: str) -> Token | None:
        """Take the next token if it is of one of these kinds."""
        return self.take() if self.next.kind in kinds else None

    def read_graph(self) -> nx.DiGraph:
        if self.next.kind == "end":
            raise error_at(1, "there is no graph here; write one as dag { a -> b }.")
        if self.read_header():
            self.read_term(depth=0)
            while self.next.kind == ";":
                self.take()
        else:
            self.read_statements(depth=0)
        if self.next.kind == "}":
            raise error_at(self.next.line, "this } closes nothing; remove it, or add its {.")
        if self.next.kind != "end":
            raise error_at(self.next.line, "text follows the graph's last }; move it inside.")
        return self.finish()

    def read_header(self) -> bool:
        """Returns whether the text has one, such as `dag study`."""
        first, second, third = self.next, next(self.rest), next(self.rest)
        self.rest = chain([second, third], self.rest)
        named = first.text.lower() in GRAPH_TYPES and second.kind in NAMES and third.kind == "{"
        if first.kind != "word" or not (named or second.kind == "{"):
            return False
        if self.take().text.lower() != "dag":
            raise error_at(first.line, f"a {first.text!r} is not a DAG; start with dag {{.")
        self.accept(*NAMES)
        return True

    def read_statements(self, depth: int) -> list[str]:
        """Returns the nodes named, since an arrow to a group goes to them all."""
        named: list[str] = []
        while self.next.kind not in ("}", "end"):
            if not self.accept(";", ","):
                named += self.read_statement(depth)
        return as_names(named)

    def read_statement(self, depth: int) -> list[str]:
        is_name = self.next.kind in NAMES
        terms = [self.read_term(depth)]
        if is_name and self.read_value() is not None:  # a setting, such as bb="0,0,1,1"
            return []
        self.g.add_nodes_from(terms[0])
        while arrow := self.accept("arrow"):
            if self.next.kind not in (*NAMES, "{"):
                raise error_at(arrow.line, f"nothing follows {arrow.text}; name the other node.")
            terms.append(self.read_term(depth))
            self.join(terms[-2], arrow, terms[-1])
        for (key, value), line in self.read_attributes().items():
            if len(terms) == 1:  # after an arrow they describe the arrow, as in dagitty
                self.marked[_role(key, value, line)].update(terms[0])
        return list(chain(*terms))

    def read_term(self, depth: int) -> list[str]:
        token = self.take()
        if token.kind in NAMES:
            return [node_name(token)]
        if token.kind != "{":
            raise error_at(
                token.line,
                f"{token.text} is out of place; write arrows as a -> b, and roles on their own, "
                "as a [latent].",
            )
        if depth > MOST_NESTING:
            raise error_at(token.line, f"groups nest more than {MOST_NESTING} deep; flatten them.")
        named = self.read_statements(depth + 1)
        if not self.accept("}"):
            raise error_at(token.line, "a { is never closed; add the missing }.")
        return named

    def read_attributes(self) -> dict[tuple[str, str | None], int]:
        """Each `(key, value)` once, with its line."""
        attributes: dict[tuple[str, str | None], int] = {}
        opening = self.accept("[")
        while opening and (token := self.take()).kind != "]":
            if token.kind in NAMES:
                attributes.setdefault((token.text.lower(), self.read_value()), token.line)
            elif token.kind not in (",", ";"):
                raise error_at(opening.line, "a [ is never closed; add the missing ].")
        return attributes

    def read_value(self) -> str | None:
        """What follows an =, or None if no = comes next."""
        equals = self.accept("=")
        if equals and self.next.kind not in NAMES:
            raise error_at(equals.line, 'no value follows =; write one, as in pos="0,1".')
        return self.take().text.lower() if equals else None

    def join(self, left: list[str], arrow: Token, right: list[str]) -> None:
        self.written += len(left) * len(right)
        if self.written > MOST_ARROWS:
            raise error_at(arrow.line, f"there are over {MOST_ARROWS:,} arrows; use fewer.")
        self.g.add_nodes_from(right)
        for a, b in product(right, left) if arrow.text == "<-" else product(left, right):
            if arrow.text != "<->":
                self.g.add_edge(a, b, line=self.g[a].get(b, {}).get("line", arrow.line))
            elif a == b:
                raise error_at(arrow.line, f"<-> joins {a!r} to itself; name two nodes.")
            else:
                self.confounded.add((min(a, b), max(a, b)))

    def finish(self) -> nx.DiGraph:
        """The graph with its roles, and a latent parent for each two-headed arrow."""
        g = self.g
        nx.set_node_attributes(g, {node: node in self.marked["latent"] for node in g}, "latent")
        fresh = (name for i in count(1) if (name := f"U{i}") not in g)
        for (a, b), parent in zip(sorted(self.confounded), fresh, strict=False):
            g.add_node(parent, latent=True)
            g.add_edges_from([(parent, a), (parent, b)])
        for role in "treatment", "outcome":
            if len(self.marked[role]) == 1:
                (g.graph[role],) = self.marked[role]
        try:
            return in_reading_order(g)
        except ValueError as cycle:
            line = max(g.edges[arrow]["line"] for arrow in find_cycle(g))
            raise error_at(line, str(cycle).replace("The", "the", 1)) from None


def _role(key: str, value: str | None, line: int) -> str:
    """The role that a node's attribute gives it, or "" for an attribute such as `pos`."""
    role = ROLES.get(key, "")
    # Other attributes are ignored, but a mistyped role would change the answers.
    if not role and value is None and (near := get_close_matches(key, ROLES, n=1, cutoff=0.75)):
        raise error_at(line, f"{key!r} is no role; did you mean {near[0]!r}?")
    if role and value not in (None, "1", "true"):
        raise error_at(line, f"a role takes no value; write [{key}], or leave it out.")
    if role == "selected":
        raise error_at(
            line,
            "selection into the sample is not supported; remove [selected], and put that node in z "
            "to see what selecting on it does.",
        )
    return role
