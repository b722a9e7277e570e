"""Students' answers as plain values, read in whatever form they come.

Judges see only what JSON can hold. So a set, a tuple and a NumPy array are all one to them, and an
object that claims to equal everything never gets to say so.
"""

import contextlib
import json
import math
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any

import networkx as nx

from causalkit._names import listing, unknown

MOST_CHARACTERS = 50_000


class Wrong(Exception):
    """An answer is wrong. The hint is what it is `about`, and then the `idea` that was missed.

    The idea names no node or number of one input, so that a class's faults can be counted by it.
    """

    def __init__(self, idea: str, about: str = "") -> None:
        super().__init__(f"{about} {idea}".strip())
        self.idea = idea


class Malformed(Wrong):
    """There is no answer of the form asked for. Saying why gives nothing of the answer away."""

    def __init__(self, hint: str, idea: str = "The answer is not in the form asked for.") -> None:
        super().__init__(hint)
        self.idea = idea


def plain(value: object) -> Any:
    """The value as numbers, text, lists and dicts.

    >>> plain({"controls": {"tenure", "age"}, "arrow": ("a", "b")})
    {'controls': ['age', 'tenure'], 'arrow': ['a', 'b']}
    """
    try:
        text = json.dumps(value, default=_simpler)
    except (TypeError, ValueError, RecursionError) as error:
        raise Malformed(f"Your answer cannot be read ({error}).") from None
    if len(text) > MOST_CHARACTERS:
        raise Malformed("Your answer is far longer than any right one.")
    return json.loads(text)


def _simpler(value: Any) -> Any:
    if isinstance(value, nx.DiGraph):
        latent = [node for node, flag in value.nodes(data="latent") if flag]
        return {"nodes": list(value), "arrows": list(value.edges), "latent": latent}
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if hasattr(value, "columns"):  # a data frame, of polars or of pandas
        return {str(name): value[name].to_list() for name in value.columns}
    if hasattr(value, "items") and {isinstance(key, str) for key, _ in value.items()} == {True}:
        return dict(value.items())  # such as a pandas Series with names for its index
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(islice(value, MOST_CHARACTERS))
    if hasattr(value, "__float__"):
        return float(value)
    advice = "use its `.value`" if hasattr(value, "value") else "return plain numbers or names"
    raise Malformed(f"Your answer holds an object of type {type(value).__name__}: {advice}.")


def as_number(answer: Any) -> float:
    answer = _unwrapped(answer)
    if type(answer) not in (int, float) or not abs(answer) < 1e100:
        raise Malformed(f"A number is wanted here, not {_short(answer)}.")
    return float(answer)


def _unwrapped(answer: Any) -> Any:
    """The one value in an array, a series or a table that has no other."""
    while isinstance(answer, list | dict) and len(answer) == 1:
        [answer] = answer.values() if isinstance(answer, dict) else answer
    return answer


def close(a: float, b: float) -> bool:
    """Whether two numbers agree, even if one was rounded to three decimals."""
    return math.isclose(a, b, abs_tol=0.001)


def check_number(
    answer: Any, right: float, hint: str, slips: Iterable[tuple[float, str]] = ()
) -> None:
    """Object to a wrong number, with the hint of the known slip that gives it if there is one."""
    number = as_number(answer)
    if close(number, right):
        return
    for slip, why in slips:
        if close(number, slip):
            raise Wrong(why)
    if _looks_rounded(number, right):
        raise Wrong("That looks like the right number after rounding. Do not round, at any step.")
    raise Wrong(hint)


def _looks_rounded(number: float, right: float) -> bool:
    # The difference of two numbers that were each rounded to cents can be a whole cent off.
    in_cents = math.isclose(number, round(number, 2)) and abs(number - right) <= 0.0101
    return in_cents or (number != 0 and number in (round(right, 1), round(right)))


def as_list(answer: Any, what: str, length: int | None = None) -> list[Any]:
    if not isinstance(answer, list) or length not in (None, len(answer)):
        raise Malformed(f"Give {what}, not {_short(answer)}.")
    return answer


def as_rows(answer: Any, what: str) -> list[Any]:
    """A list, or the rows of a table. `{}` has none."""
    if isinstance(answer, dict) and all(isinstance(column, list) for column in answer.values()):
        with contextlib.suppress(ValueError):  # the columns differ in length, so it is no table
            return [list(row) for row in zip(*answer.values(), strict=True)]
    return as_list(answer, what)


def as_fields(answer: Any, keys: Sequence[str]) -> list[Any]:
    """The values of a dict, in the order of `keys`."""
    if not isinstance(answer, dict) or not answer.keys() >= set(keys):
        raise Malformed(f"Return a dict with the keys {listing(keys)}, not {_short(answer)}.")
    return [answer[key] for key in keys]


def as_word(answer: Any, words: Collection[str]) -> str:
    if not is_word(answer, *words):
        raise Malformed(f"Choose among {listing(words)}; {_short(answer)} is not one of them.")
    return _unwrapped(answer).strip().lower()


def is_word(answer: Any, *words: str) -> bool:
    word = _unwrapped(answer)
    return isinstance(word, str) and word.strip().lower() in words


def as_node(answer: Any, nodes: Collection[str]) -> str:
    answer = _unwrapped(answer)
    if not isinstance(answer, str):
        raise Malformed(f"A name is wanted here, not {_short(answer)}.")
    if answer not in nodes:
        raise Malformed(str(unknown("node", answer[:80], nodes)))
    return answer


def as_nodes(answer: Any, nodes: Collection[str]) -> set[str]:
    """A set of names. One name stands for itself, and `{}` for the empty set."""
    names = [answer] if isinstance(answer, str) else [] if answer == {} else answer
    return {as_node(name, nodes) for name in as_list(names, "a collection of names")}


def as_arrows(answer: Any, nodes: Collection[str]) -> set[tuple[str, str]]:
    pairs = as_rows(answer, "a collection of (cause, effect) pairs")
    arrows = (as_list(pair, "each arrow as a (cause, effect) pair", 2) for pair in pairs)
    return {(as_node(cause, nodes), as_node(effect, nodes)) for cause, effect in arrows}


def as_graph(answer: Any, nodes: Collection[str]) -> nx.DiGraph:
    """The graph that `plain` took apart, with its latent nodes in `g.graph["latent"]`."""
    if not isinstance(answer, dict) or answer.keys() != {"nodes", "arrows", "latent"}:
        raise Malformed(f"Return a graph, as make_dag builds it, not {_short(answer)}.")
    for name in as_list(answer["nodes"], "a graph"):
        if isinstance(name, str) and name not in nodes:
            raise Malformed(f"Your graph has a node {_short(name)}, which the question does not.")
    g = nx.DiGraph(latent=as_nodes(answer["latent"], nodes))
    g.add_nodes_from(sorted(as_nodes(answer["nodes"], nodes)))
    g.add_edges_from(sorted(as_arrows(answer["arrows"], nodes)))
    return g


def judge_writing(answer: Any, key: None) -> None:
    """Only a reader can judge reasoning; this sees that there is some to read."""
    if not isinstance(answer, str):
        raise Malformed("Return your answer as text, between triple quotes.")


def _short(answer: Any) -> str:
    text = ascii(answer)
    return text if len(text) <= 60 else f"{text[:57]}..."
