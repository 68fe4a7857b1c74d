"""Finds in a plan's text the functions that the engine lacks."""

import json
import re
from pathlib import Path

SUPPORT = json.loads(Path(__file__).with_name("support.json").read_text())

# The names of types look like calls. Scans answer the functions that ask for a row's file.
_MISSING = {
    name
    for name in [*SUPPORT["missing_functions"], "UDF"]
    if name not in ("decimal", "time") and not name.startswith("input_file_")
}
_METHODS = frozenset(SUPPORT["methods"])
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")
# As Spark 4 and 3.5 print the calls into which the optimizer turns many functions.
_STATIC_CALLS = (
    re.compile(r"\bstatic_invoke\(([\w$]+?)\$?\.(\w+)\("),
    re.compile(r"\bstaticinvoke\(class (?:\w+\.)*([\w$]+?)\$?, \w+(?:\([^()]*\))?, (\w+),"),
)
_EVALUATOR = re.compile(r"\binvoke\((\w+Evaluator)\(")


def missing_functions(text: str) -> list[str]:
    """Each once. A method stands for the function that became it."""
    computed = _without_column_names(text)
    names = [name for name in _CALL.findall(computed) if name in _MISSING]
    calls = [pair for pattern in _STATIC_CALLS for pair in pattern.findall(computed)]
    calls += [(owner, "evaluate") for owner in _EVALUATOR.findall(computed)]
    methods = [f"{owner.rpartition('$')[2]}.{method}" for owner, method in calls]
    return list(dict.fromkeys(names + [method for method in methods if method not in _METHODS]))


def _without_column_names(text: str) -> str:
    """A column that has no alias is named after its SQL, as in `sum(nvl(a, 0))#12`."""
    kept: list[str] = []
    starts: list[int] = []
    for token in re.findall(r"\w*\(|\)#?|\w+|[^\w()]+", text):
        if token.endswith("("):
            starts.append(len(kept))
        kept.append(token)
        if token.startswith(")") and starts:
            start = starts.pop()
            if token == ")#":
                kept[start:] = ["#"]
    return "".join(kept)
