"""Follows the planner's rules on a plan that ran on stock, as far as its text shows."""

import re
from collections.abc import Sequence

from serac.report.expressions import SUPPORT, missing_functions
from serac.report.operators import Operator, inherit

# The last is Iceberg's, in a compaction.
_OPERATORS = {*SUPPORT["operators"], "Exchange", "Scan OneRowRelation", "OrderAwareCoalesce"}
_SCAN = re.compile(
    r"Scan (parquet|csv|json|text|In-memory)\b"
    r"|BatchScan .*(Iceberg\w*Scan\(|\[filters=.*groupedBy=)",
    re.DOTALL,
)
_METADATA_TABLE = re.compile(
    r"BatchScan (\S+#\w+|(\S+\.){3}"
    r"(\w*files|\w*entries|\w*manifests|history|partitions|refs|snapshots))"
)
_WRITES = re.compile(r"AppendData|Overwrite\w+|ReplaceData|WriteDelta|WriteToDataSourceV2")
_NATIVE_WRITE = re.compile(r"format=PARQUET|SparkPositionDeltaWrite|Iceberg(?!Write\(table)")
# With rows from the JVM, these stay in Spark's generated code, unless they parse text.
_FOLLOWER = re.compile(r"Filter|Project|Broadcast\w+Join|Expand|Generate|Union|\w+Limit|Coalesce")
_PARSING = re.compile(r"\b(from_json|get_json_object|json_tuple|from_csv|RLIKE|regexp_\w+)\(")
# Spark's own seeds have about 19 digits. A MERGE's row ids need no order.
_REPEATABLE = re.compile(
    r"\brandn?\(-?\d{1,12}\)|monotonically_increasing_id\(\)(?! AS __row_id)|\bshuffle\("
)
_FOR_ORDER = "a sample or a random or positional function above needs Spark's row order"


def judge_by_names(operators: Sequence[Operator]) -> None:
    """`operators` has children before their parents. A log shows no types, nor a table's files."""
    ordered = {held for operator in operators for held in _held_to_order(operator)}
    recurses = any(operator.name == "UnionLoop" for operator in operators)
    for operator in operators:
        is_step = recurses and operator.name == "Scan ExistingRDD"
        reason = _FOR_ORDER if operator in ordered else None if is_step else _why_not(operator)
        if reason:
            operator.reasons = [f"{operator.name}: {reason}"]
        elif _follows_jvm_input(operator):
            inherit(operator)
        else:
            operator.native = True
            operator.reasons = [
                f"Serac{operator.name}: the function {name} is not supported, so Spark evaluates it"
                for name in (missing_functions(operator.details) if operator.children else ())
            ]


def _why_not(operator: Operator) -> str | None:
    if _WRITES.fullmatch(operator.name):
        is_native = _NATIVE_WRITE.search(operator.details)
        return None if is_native else "it writes no Iceberg table of Parquet files"
    if operator.name == "WriteFiles":
        return None if ", Parquet," in operator.details else "it does not write Parquet"
    if operator.name in _OPERATORS:
        return None
    if _METADATA_TABLE.fullmatch(operator.name):
        return "it reads a metadata table"
    if "Scan" in operator.name:
        is_read = _SCAN.match(f"{operator.name} {operator.details}")
        return None if is_read else "the engine does not read this source"
    return "the operator is not native"


def _follows_jvm_input(operator: Operator) -> bool:
    """ORC is read as columns, which cross into the engine at little cost."""
    crosses = any(child.native or child.name.startswith("Scan orc") for child in operator.children)
    stays = _FOLLOWER.fullmatch(operator.name) or _is_global_aggregate(operator)
    return bool(operator.children and not crosses and stays) and not _PARSING.search(
        operator.details
    )


def _is_global_aggregate(operator: Operator) -> bool:
    return operator.name.endswith("Aggregate") and operator.details.startswith(
        ("(keys=[]", "(key=[]")
    )


def _held_to_order(operator: Operator) -> list[Operator]:
    """Those beneath it that must stay in Spark, for it to give the values that stock gives."""
    always = operator.name == "Sample" or "SPARK_PARTITION_ID()" in operator.details
    if always or (_REPEATABLE.search(operator.details) and not _is_shuffled(operator)):
        return [held for child in operator.children for held in _reordering(child)]
    return []


def _is_shuffled(operator: Operator) -> bool:
    """Whether stock's own order is not fixed."""
    if operator.name.startswith("Broadcast") and operator.name.endswith("Join"):
        return any(map(_is_shuffled, operator.children))
    if operator.name in ("Project", "Filter", "Generate", "Union"):
        return all(map(_is_shuffled, operator.children))
    is_grouped = operator.name.endswith("Aggregate") and not _is_global_aggregate(operator)
    return is_grouped or operator.name in ("Window", "SortMergeJoin", "ShuffledHashJoin")


def _reordering(operator: Operator) -> list[Operator]:
    if _is_global_aggregate(operator):
        return []
    if operator.details.startswith("rangepartitioning"):
        return [operator]
    is_coalesced = operator.name == "Exchange" and not re.match(
        r"SinglePartition|hashpartitioning.*REPARTITION_BY_NUM", operator.details
    )
    own = [operator] if is_coalesced or operator.name.endswith(("Join", "Aggregate")) else []
    return own + [held for child in operator.children for held in _reordering(child)]
