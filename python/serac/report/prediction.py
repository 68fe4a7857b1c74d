"""Predicts from a run on stock how long a query would take with Serac.

docs/python.md gives the error that `make bench-report` measured. The constants are round numbers,
chosen from the totals in docs/benchmarks.md.
"""

from collections.abc import Sequence

from serac.report.events import Stage

# How many times sooner a task's native work is done.
TASK_SPEED_UP = 8.0
# What a stage takes however fast its tasks are.
STAGE_SECONDS = 0.02


def predicted_seconds(seconds: float, stages: Sequence[tuple[Stage, float]]) -> float:
    """Each stage has the task seconds that could be native. The driver's time stays as it is."""
    before = sum(stage.seconds for stage, _ in stages)
    after = sum(_stage_seconds(stage, native) for stage, native in stages)
    if before == 0:
        return seconds
    covered = min(_covered([stage for stage, _ in stages]), seconds)
    return seconds - covered + covered * after / before


def _stage_seconds(stage: Stage, native: float) -> float:
    share = native / stage.task_seconds if stage.task_seconds else 0
    work = max(stage.seconds - STAGE_SECONDS, 0)
    return stage.seconds - work * share * (1 - 1 / TASK_SPEED_UP)


def _covered(stages: Sequence[Stage]) -> float:
    """Stages may overlap."""
    total = reached = 0
    for stage in sorted(stages, key=lambda each: each.started_ms):
        total += max(stage.ended_ms - max(stage.started_ms, reached), 0)
        reached = max(reached, stage.ended_ms)
    return total / 1000
