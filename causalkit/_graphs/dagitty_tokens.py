"""Splitting dagitty's text into names, arrows and punctuation."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(
    r"""
      (?P<skip>   [\s\ufeff]+ | (?:\#|//) [^\n]* )
    | (?P<quoted> " (?: [^"\\\n] | \\. )*+ " )
    | (?P<arrow>  <-> | -> | <-(?![@-]) )
    | (?P<edge>   [<@]?--?[@>] | <?-- | @- )
    | (?P<word>   (?: [\w.+] | [^\x00-\x7f\s] | -(?![->@]) )++ )
    | (?P<mark>   [{}\[\]=,;] )
    | (?P<stray>  . )
    """,
    re.VERBOSE,
)
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
UNESCAPES = {escape: character for character, escape in ESCAPES.items()}


class Token(NamedTuple):
    kind: str  # "word", "quoted", "arrow", "end", or a punctuation mark itself
    text: str
    line: int


def error_at(line: int, problem: str) -> ValueError:
    return ValueError(f"Line {line} of the graph text: {problem}")


def tokens(text: str) -> Iterator[Token]:
    """The tokens in order, and then the end for ever."""
    line = last_line = 1
    for match in TOKEN.finditer(re.sub(r"\r\n?", "\n", text)):
        kind, found = match.lastgroup or "", match.group()
        if kind == "skip":
            line += found.count("\n")
            continue
        if kind == "edge":
            raise error_at(line, f"{found} is not an arrow of a DAG; use ->, <- or <->.")
        if found == '"':
            raise error_at(line, "a quotation mark is never closed; close it on the same line.")
        if kind == "stray":
            raise _needs_quotes(line, found, found)
        if kind == "quoted":
            found = re.sub(r"\\.", lambda pair: UNESCAPES.get(pair[0], pair[0]), found[1:-1])
        last_line = line
        yield Token(found if kind == "mark" else kind, found, line)
    while True:
        yield Token("end", "", last_line)


def node_name(token: Token) -> str:
    """The name in a word or quoted token. A bare word has only letters, digits, . and _."""
    if token.kind == "word":
        for character in token.text:
            if character not in "._" and unicodedata.category(character)[0] not in "LMN":
                raise _needs_quotes(token.line, token.text, character)
    return token.text


def quote(name: str) -> str:
    """The name as dagitty's text spells it.

    >>> print(quote("age"), quote('the "real" cost'))
    age "the \\"real\\" cost"
    """
    if re.fullmatch(r"[A-Za-z0-9_.]+", name) and name.lower() not in ("graph", "node", "edge"):
        return name
    return '"' + "".join(ESCAPES.get(character, character) for character in name) + '"'


def _needs_quotes(line: int, word: str, character: str) -> ValueError:
    where = "" if word == character else f" in {word[:40]!r}"
    return error_at(
        line,
        f"cannot read {character!r}{where}; write arrows as ->, and put such a name in straight "
        'quotation marks, as in "follow-up".',
    )
