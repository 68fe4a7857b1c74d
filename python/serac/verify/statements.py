"""Splits a file of SQL into statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""[rR]'[^']*' | [rR]"[^"]*"           # raw strings
      | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | `[^`]*`
      | --[^\n]* | /\* | \w+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")


@dataclass(frozen=True)
class Statement:
    """A statement without its semicolon, and the line of its first word."""

    line: int
    text: str


def split(script: str) -> Iterator[Statement]:
    """Semicolons count only outside strings, quoted names and comments."""
    start = None
    for token in _tokens(script):
        if token[0] == ";":
            if start is not None:
                yield _statement(script, start, token.start())
            start = None
        elif start is None:
            start = token.start()
    if start is not None:
        yield _statement(script, start, len(script))


def words(statement: str) -> list[str]:
    """Its names, strings and signs, without comments."""
    return [token[0] for token in _tokens(statement)]


def _tokens(script: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := _TOKEN.search(script, position):
        position = token.end()
        if token[0] == "/*":
            position = _end_of_comment(script, position)
        elif not token[0].startswith("--"):
            yield token


def _statement(script: str, start: int, end: int) -> Statement:
    return Statement(script.count("\n", 0, start) + 1, script[start:end].rstrip())


def _end_of_comment(script: str, position: int) -> int:
    """Comments nest. An open one is left for Spark to complain of."""
    depth = 1
    for edge in _COMMENT_EDGE.finditer(script, position):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    return position
