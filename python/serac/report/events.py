"""Gathers an application's queries from its events."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from serac.errors import SeracError
from serac.notes import fallbacks_in

Json = dict[str, Any]


@dataclass(frozen=True)
class Stage:
    """One attempt at a stage."""

    task_seconds: float
    # What the stage added to each SQL metric that it touched, by the metric's id.
    metrics: dict[int, int]
    started_ms: int
    ended_ms: int

    @property
    def seconds(self) -> float:
        """From its start to its end."""
        return (self.ended_ms - self.started_ms) / 1000


@dataclass
class Query:
    """One SQL execution."""

    number: int
    text: str
    started_ms: int
    # Spark's `SparkPlanInfo`, after the last adaptive change.
    plan: Json
    # The execution that started this one, as a CREATE TABLE AS SELECT does its write.
    root: int
    ended_ms: int | None = None
    failed: bool = False
    notes: list[tuple[str, str]] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)


@dataclass
class Application:
    """What a log holds."""

    name: str = ""
    queries: dict[int, Query] = field(default_factory=dict)
    # Of RDD jobs, which Serac does not run.
    other_task_seconds: float = 0


def read_application(lines: Iterable[str], source: str) -> Application:
    """A last line that is cut off is skipped, as a running or killed application leaves one."""
    reader = _Reader()
    number = 0
    for number, line in enumerate(lines, 1):
        # Tasks' events are most of a log, and their stages have the sums.
        if line.isspace() or line.startswith('{"Event":"SparkListenerTask'):
            continue
        try:
            event = json.loads(line)
            reader.read(event["Event"].rpartition("SparkListener")[2], event)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            if line.endswith("\n") or number == 1:
                raise SeracError(
                    f"{source}: line {number} is not a Spark event: {error}"
                ) from error
    if number == 0:
        raise SeracError(f"{source} is empty")
    return reader.application


class _Reader:
    def __init__(self) -> None:
        self.application = Application()
        self._query_of_stage: dict[int, int] = {}
        self._totals: dict[int, int] = {}

    def read(self, kind: str, event: Json) -> None:
        queries = self.application.queries
        number: int = event.get("executionId", -1)
        if kind == "ApplicationStart":
            self.application.name = event["App Name"]
        elif kind == "SQLExecutionStart":
            root: int = event.get("rootExecutionId", number)
            queries[number] = Query(number, event["description"] or "", event["time"], {}, root)
        elif kind == "SQLExecutionEnd" and number in queries:
            queries[number].ended_ms = event["time"]
            queries[number].failed = bool(event.get("errorMessage"))
        elif kind == "JobStart":
            owner = int((event.get("Properties") or {}).get("spark.sql.execution.id", -1))
            self._query_of_stage.update(dict.fromkeys(event["Stage IDs"], owner))
        elif kind == "StageCompleted":
            self._read_stage(event["Stage Info"])
        if "sparkPlanInfo" in event and number in queries:
            queries[number].plan = event["sparkPlanInfo"]
            queries[number].notes += _notes(event["sparkPlanInfo"])

    def _read_stage(self, info: Json) -> None:
        seconds = 0.0
        metrics = {}
        for item in info["Accumulables"]:
            if item.get("Name") == "internal.metrics.executorRunTime":
                seconds = item["Value"] / 1000
            elif item.get("Metadata") == "sql":
                metrics[item["ID"]] = int(item["Value"]) - self._totals.get(item["ID"], 0)
                self._totals[item["ID"]] = int(item["Value"])
        if query := self.application.queries.get(self._query_of_stage.get(info["Stage ID"], -1)):
            ended: int = info.get("Completion Time", 0)
            query.stages.append(Stage(seconds, metrics, info.get("Submission Time", ended), ended))
        else:
            self.application.other_task_seconds += seconds


def _notes(plan: Json) -> list[tuple[str, str]]:
    """An adaptive plan has its notes only until it starts, so they are kept from every version."""
    own = fallbacks_in(plan["simpleString"]) if plan["nodeName"] == "ExplainNotes" else []
    return own + [note for child in plan["children"] for note in _notes(child)]
