"""Decides for each operator of a plan whether it is native, or could be, and if not, why."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from serac.report.events import Json

_SUPPORT = json.loads(Path(__file__).with_name("support.json").read_text())
_OPERATORS = frozenset(_SUPPORT["operators"]) | {"Exchange"}
_MISSING_FUNCTIONS = frozenset(_SUPPORT["missing_functions"])

# These pass rows on, or stand for a part of the plan.
_WRAPPER = re.compile(
    r"WholeStageCodegen.*|InputAdapter|ExplainNotes|AdaptiveSparkPlan|\w+QueryStage|AQEShuffleRead"
    r"|ColumnarToRow|RowToColumnar|Reused\w+|Subquery\w*|CommandResult"
)
_ICEBERG_SCAN = re.compile(r"IcebergScan\(|\[filters=.*groupedBy=")
_FILE_SCAN = re.compile(r"Scan (parquet|csv|json|text)\b")
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")
# With rows from the JVM, these stay in Spark's generated code.
_FOLLOWERS = frozenset(("Filter", "Project", "BroadcastHashJoin", "Expand", "Generate", "Union"))


@dataclass(eq=False)
class Operator:
    """A node of a plan that does work."""

    name: str
    details: str
    children: list["Operator"]
    # Ids of its metrics, by name.
    metrics: dict[str, int]
    native: bool = False
    # Why it, or one of its expressions, runs in Spark. An operator inherits its input's reasons.
    reasons: list[str] = field(default_factory=list)
    inherits: bool = False
    seconds: float = 0

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Operator"]]:
        """Parents come first."""
        yield depth, self
        for child in self.children:
            yield from child.walk(depth + 1)


def operators_of(plan: Json) -> list[Operator]:
    """The plan without its wrappers."""
    if plan["nodeName"].startswith("Reused"):
        return []  # Its work is counted where it was done.
    children = [operator for child in plan["children"] for operator in operators_of(child)]
    if _WRAPPER.fullmatch(plan["nodeName"]):
        return children
    name = plan["nodeName"].strip()
    if name == "SeracCacheScan":  # Spark's scan beneath it does not run.
        children = [operator for scan in children for operator in scan.children]
    metrics = {metric["name"]: metric["accumulatorId"] for metric in plan["metrics"]}
    return [Operator(name, plan["simpleString"].removeprefix(name).strip(), children, metrics)]


def judge_by_notes(operators: Sequence[Operator], notes: Sequence[tuple[str, str]]) -> None:
    """For a query that Serac planned. `operators` has children before their parents."""
    for name, reason in dict.fromkeys(notes):
        named = [operator for operator in operators if operator.name == name]
        words = set(reason.split())
        likely = [operator for operator in named if words & set(_CALL.findall(operator.details))]
        for operator in likely or named:
            operator.reasons.append(f"{name}: {reason}")
    for operator in operators:
        operator.native = operator.name.startswith("Serac") and "Python" not in operator.name
        if not operator.native and not operator.reasons:
            _inherit(operator)


def judge_by_names(operators: Sequence[Operator]) -> None:
    """An estimate, for a query that ran on stock. A log does not tell types or file formats."""
    for operator in operators:
        if reason := _why_not(operator):
            operator.reasons = [f"{operator.name}: {reason}"]
        elif operator.name in _FOLLOWERS and _has_only_jvm_input(operator):
            _inherit(operator)
        else:
            operator.native = True
            operator.reasons = [
                f"Serac{operator.name}: the function {name} is not supported, so Spark evaluates it"
                for name in dict.fromkeys(_CALL.findall(operator.details))
                if name in _MISSING_FUNCTIONS or name == "UDF"
            ]


def _why_not(operator: Operator) -> str | None:
    if operator.name in _OPERATORS:
        return None
    if "Scan" in operator.name:
        is_read = _ICEBERG_SCAN.search(operator.details) or _FILE_SCAN.match(operator.name)
        return None if is_read else "the engine does not read this source"
    return "the operator is not native"


def _has_only_jvm_input(operator: Operator) -> bool:
    return bool(operator.children) and not any(child.native for child in operator.children)


def _inherit(operator: Operator) -> None:
    causes = [reason for child in operator.children if not child.native for reason in child.reasons]
    operator.inherits = bool(causes)
    operator.reasons = list(dict.fromkeys(causes)) or [f"{operator.name}: it is left to Spark"]
