"""Names of nodes and columns, as people type them."""

from collections.abc import Iterable

from causalkit._errors import UnknownName

Names = str | Iterable[str]
Label = str | float | bool | None  # one value of a column, such as that of the treated arm


def as_names(names: Names | None) -> list[str]:
    """The names as a list, without repeats. A single name is that name, never its letters.

    >>> as_names("age"), as_names(("b", "a", "b")), as_names(None)
    (['age'], ['b', 'a'], [])
    """
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [names]
    return list(dict.fromkeys(names))


def unknown(kind: str, name: object, known: Iterable[object]) -> UnknownName:
    """The error for a name that is not among the known ones, offering the nearest.

    >>> print(unknown("node", "post_order", ["email", "post_orders"]))
    There is no node 'post_order'; did you mean 'post_orders'?
    """
    from difflib import get_close_matches  # only needed once something is wrong

    spellings = {str(other).casefold(): other for other in sorted(known, key=str)}
    nearest = get_close_matches(str(name).casefold(), spellings, n=1)
    if nearest:
        advice = f"did you mean {spellings[nearest[0]]!r}?"
    elif spellings:
        advice = f"choose from {listing(spellings.values())}."
    else:
        advice = "there are none yet."
    return UnknownName(f"There is no {kind} {name!r}", advice, kind=kind)


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a sentence, cut short when there are many.

    >>> listing(["a", "b", "c"]), listing(["a", "b", "c"], most=1)
    ("'a', 'b' and 'c'", "'a' and 2 more")
    """
    words = [repr(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
