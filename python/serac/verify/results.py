"""Turns a DataFrame's rows into an answer that can be compared."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import AtomicType, BinaryType, StringType

from serac.answers import Answer, Ordering, Value


def answer_of(frame: DataFrame, jvm_rows: Any) -> Answer:
    """Spark prints the simple values, so that those which Python's types cannot hold survive."""
    spark = frame.sparkSession
    local = spark._jsparkSession.createDataFrame(jvm_rows, frame._jdf.schema())
    types = [field.dataType for field in frame.schema]
    names = [f"c{position}" for position in range(len(types))]
    columns = [
        sql.col(name).cast("string")
        if isinstance(kind, AtomicType) and not isinstance(kind, (BinaryType, StringType))
        else sql.col(name)
        for name, kind in zip(names, types, strict=True)
    ]
    rows = type(frame)(local, spark).toDF(*names).select(columns).collect()
    return Answer(
        [kind.simpleString().upper() for kind in types],
        [[_text(value) for value in row] for row in rows],
        _ordering(frame._jdf.queryExecution().analyzed()),
    )


def _text(value: object) -> Value:
    """Maps have no order, and sums of floating-point numbers depend on one."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, (bytes, bytearray)):
        return value.hex()
    if isinstance(value, float):
        return f"{value:.9g}"
    if isinstance(value, dict):
        return repr(sorted((_text(pair) for pair in value.items()), key=str))
    if isinstance(value, (list, tuple)):
        return repr([_text(item) for item in value])
    return str(value)


def _ordering(analyzed: Any) -> Ordering:
    limit = None
    node = analyzed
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
