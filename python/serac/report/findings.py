"""Shares task time out among operators, and adds it up by query and by fallback."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from serac.report.events import Application, Query, Stage
from serac.report.operators import Operator, judge_by_names, judge_by_notes, operators_of

_NATIVE_TIME = "native time"


@dataclass(frozen=True)
class QueryFindings:
    """A query, with the executions that it started."""

    number: int
    text: str
    # None while it runs.
    seconds: float | None
    failed: bool
    # Whether it ran on stock, so that its share is what could be native.
    estimated: bool
    task_seconds: float
    native_seconds: float
    plans: list[Operator]


@dataclass
class Fallback:
    """One reason, over the whole application."""

    reason: str
    seconds: float = 0
    queries: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Findings:
    """Queries and fallbacks come with the costliest first."""

    name: str
    queries: list[QueryFindings]
    fallbacks: list[Fallback]
    other_task_seconds: float


def analyze(application: Application) -> Findings:
    """Commands that ran no task are left out."""
    families: dict[int, list[Query]] = {}
    for query in application.queries.values():
        families.setdefault(query.root, []).append(query)
    queries = [_analyze(family) for family in families.values() if any(q.stages for q in family)]
    fallbacks: dict[str, Fallback] = {}
    for found in queries:
        for operator in _bottom_up(found.plans):
            for reason in operator.reasons:
                fallback = fallbacks.setdefault(reason, Fallback(reason))
                fallback.seconds += operator.seconds / len(operator.reasons)
                fallback.queries.add(found.number)
    return Findings(
        application.name,
        sorted(queries, key=lambda found: -(found.seconds or 0)),
        sorted(fallbacks.values(), key=lambda fallback: -fallback.seconds),
        application.other_task_seconds,
    )


def _bottom_up(plans: Sequence[Operator]) -> list[Operator]:
    return [operator for plan in plans for _, operator in plan.walk()][::-1]


def _analyze(family: Sequence[Query]) -> QueryFindings:
    worked = [query for query in family if query.stages]
    plans = [plan for query in worked for plan in operators_of(query.plan)]
    stages = [stage for query in worked for stage in query.stages]
    notes = [note for query in worked for note in query.notes]
    operators = _bottom_up(plans)
    estimated = not notes and not any(operator.name.startswith("Serac") for operator in operators)
    if estimated:
        judge_by_names(operators)
    else:
        judge_by_notes(operators, notes)
    for stage in stages:
        _share_out(stage, _running_in(stage, operators))
    first = family[0]
    return QueryFindings(
        first.number,
        first.text,
        None if first.ended_ms is None else (first.ended_ms - first.started_ms) / 1000,
        first.failed,
        estimated,
        sum(stage.task_seconds for stage in stages),
        sum(operator.seconds for operator in operators if not operator.reasons),
        plans,
    )


def _running_in(stage: Stage, operators: Sequence[Operator]) -> list[Operator]:
    """An operator without metrics runs with its input."""
    running: dict[Operator, None] = {}
    for operator in operators:
        follows = not operator.metrics and any(
            child in running and _hands_on(child, stage) for child in operator.children
        )
        if follows or any(metric in stage.metrics for metric in operator.metrics.values()):
            running[operator] = None
    return list(running)


def _hands_on(operator: Operator, stage: Stage) -> bool:
    return operator.metrics.get("shuffle records written") not in stage.metrics


def _share_out(stage: Stage, running: Sequence[Operator]) -> None:
    """Native operators are timed. Spark's are not, so they share the rest of the stage equally."""
    timed = [each for each in running if _NATIVE_TIME in each.metrics and not each.reasons]
    rest = stage.task_seconds
    for operator in timed:
        seconds = min(rest, stage.metrics.get(operator.metrics[_NATIVE_TIME], 0) / 1e9)
        operator.seconds += seconds
        rest -= seconds
    untimed = [each for each in running if each.reasons or not each.name.startswith("Serac")]
    for operator in untimed or running:
        operator.seconds += rest / len(untimed or running)
