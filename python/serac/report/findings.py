"""Shares task time out among operators, and adds it up by query and by fallback."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from serac.report.estimate import judge_by_names
from serac.report.events import Application, Query, Stage
from serac.report.operators import Operator, judge_by_notes, operators_of
from serac.report.prediction import predicted_seconds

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
    # With Serac, for a query that succeeded on stock.
    predicted_seconds: float | None
    plans: list[Operator]

    @property
    def native_share(self) -> float:
        """Of its tasks' time."""
        return self.native_seconds / self.task_seconds if self.task_seconds else 0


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
    native = _native_by_stage(stages, operators)
    first = family[0]
    seconds = None if first.ended_ms is None else (first.ended_ms - first.started_ms) / 1000
    return QueryFindings(
        first.number,
        first.text,
        seconds,
        first.failed,
        estimated,
        sum(stage.task_seconds for stage in stages),
        sum(part for _, part in native),
        predicted_seconds(seconds, native) if estimated and seconds and not first.failed else None,
        plans,
    )


def _native_by_stage(
    stages: Sequence[Stage], operators: Sequence[Operator]
) -> list[tuple[Stage, float]]:
    """A plan may not show all that ran, as for a cached table. That counts as the rest does."""
    placed = [(stage, _running_in(stage, operators)) for stage in stages]
    known = [(stage, _share_out(stage, running)) for stage, running in placed if running]
    total = sum(stage.task_seconds for stage, _ in known)
    share = sum(native for _, native in known) / total if total else 0
    return known + [(stage, share * stage.task_seconds) for stage, running in placed if not running]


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


def _share_out(stage: Stage, running: Sequence[Operator]) -> float:
    """Native operators are timed. Spark's are not, so they share the rest of the stage equally.

    Returns the native seconds.
    """
    before = _native_seconds(running)
    timed = [each for each in running if _NATIVE_TIME in each.metrics and not each.reasons]
    rest = stage.task_seconds
    for operator in timed:
        seconds = min(rest, stage.metrics.get(operator.metrics[_NATIVE_TIME], 0) / 1e9)
        operator.seconds += seconds
        rest -= seconds
    untimed = [each for each in running if each.reasons or not each.name.startswith("Serac")]
    for operator in untimed or running:
        operator.seconds += rest / len(untimed or running)
    return _native_seconds(running) - before


def _native_seconds(operators: Sequence[Operator]) -> float:
    return sum(operator.seconds for operator in operators if not operator.reasons)
