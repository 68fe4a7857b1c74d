"""The operators of a plan, and for one that Serac made, whether each is native."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from serac.report.events import Json

# These pass rows on, or stand for a part of the plan.
_WRAPPER = re.compile(
    r"WholeStageCodegen.*|InputAdapter|ExplainNotes|AdaptiveSparkPlan|\w+QueryStage|AQEShuffleRead"
    r"|ColumnarToRow|RowToColumnar|Reused\w+|Subquery\w*|CommandResult"
    r"|Execute InsertIntoHadoopFsRelationCommand"
)
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")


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
    for files in (child for child in children if child.name == "WriteFiles"):
        # Only its command says in what format it writes.
        files.details = plan["simpleString"].removeprefix(plan["nodeName"]).strip()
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
            inherit(operator)


def inherit(operator: Operator) -> None:
    """Gives an operator that stays in Spark the reasons of its input."""
    causes = [reason for child in operator.children if not child.native for reason in child.reasons]
    operator.inherits = bool(causes)
    operator.reasons = list(dict.fromkeys(causes)) or [f"{operator.name}: it is left to Spark"]
