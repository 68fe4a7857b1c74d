"""Reads from a query's plan what it promises about the order of its rows."""

from typing import Any

from pyspark.sql import DataFrame

from serac.answers import Ordering


def ordering_of(frame: DataFrame) -> Ordering:
    """Only keys that are columns of the result can be checked."""
    limit = None
    node = analyzed = frame._jdf.queryExecution().analyzed()
    while node.nodeName() in ("WithCTE", "Project", "GlobalLimit", "LocalLimit", "Offset"):
        if node.nodeName() == "GlobalLimit":
            limit = node.limitExpr().eval(None)
        node = node.children().last()
    if node.nodeName() != "Sort" or not getattr(node, "global")():
        return Ordering([], limit)
    columns = [column.exprId() for column in _items(analyzed.output())]
    keys: list[int] = []
    for order in _items(node.order()):
        key = order.child()
        if key.nodeName() != "AttributeReference" or key.exprId() not in columns:
            return Ordering(keys, None)
        keys.append(columns.index(key.exprId()))
    return Ordering(keys, limit)


def _items(sequence: Any) -> list[Any]:
    return [sequence.apply(position) for position in range(sequence.size())]
