"""Errors for bad input, in parts, so that no caller has to read their English."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """A keyword argument that an error names, with the value to give it if there is one.

    >>> print(Option("estimand", "ATT"), Option("treated"))
    estimand='ATT' treated=
    """

    keyword: str
    value: object = None

    def __str__(self) -> str:
        return f"{self.keyword}={'' if self.value is None else repr(self.value)}"


class InputError(ValueError):
    """What is wrong (the `cause`), and then the way out, in words and options.

    >>> error = InputError("'age' has gaps", "pass ", Option("drop_missing", True), ".")
    >>> print(error)
    'age' has gaps; pass drop_missing=True.
    >>> error.spelled(lambda option: "--" + option.keyword)
    "'age' has gaps; pass --drop_missing."
    """

    def __init__(self, cause: str, *advice: str | Option) -> None:
        super().__init__(cause, *advice)
        self.cause, self.advice = cause, advice

    def spelled(self, spell: Callable[[Option], str]) -> str:
        """The message, with each option as `spell` writes it: the command line makes it a flag."""
        advice = "".join(spell(part) if isinstance(part, Option) else part for part in self.advice)
        return f"{self.cause}; {advice}" if advice else f"{self.cause}."

    def __str__(self) -> str:
        return self.spelled(str)


class UnknownName(InputError):
    """A name that is not among the known ones of its `kind`, such as "column" or "node"."""

    def __init__(self, cause: str, *advice: str | Option, kind: str = "name") -> None:
        super().__init__(cause, *advice)
        self.kind = kind
