"""Measures engines one after another, and checks their answers against the first one's."""

import shutil
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from serac.answers import Answer, find_difference
from serac_bench import layout, steps
from serac_bench.commands import runner_command
from serac_bench.engines import Engine, SparkEngine
from serac_bench.processes import run_statements
from serac_bench.protocol import Failure, Outcome, Success
from serac_bench.results import EngineResult, QueryResult
from serac_bench.suite import Write
from serac_bench.warehouse import Warehouse


@dataclass
class Session:
    """One run of the benchmark."""

    warehouse: Warehouse
    queries: dict[str, str]
    # The same for every engine.
    rounds: int
    output: Path
    print_plans: bool
    writes: dict[str, Write] = field(default_factory=dict)
    checks_plans: bool = True
    uses_pyspark: bool = False
    # The first answer to each query, and the engine that gave it.
    _references: dict[str, tuple[Engine, Answer]] = field(default_factory=dict)

    def measure(self, engine: Engine) -> EngineResult:
        """Runs every query once per round, in a process of the engine's own."""
        print(f"\nStarting {engine.name}", flush=True)
        shutil.rmtree(self.warehouse.folder / layout.EXPORTS, ignore_errors=True)
        runs = [(number, query) for number in range(1, self.rounds + 1) for query in self.queries]
        statements = {
            query: steps.statements(text, self.writes.get(query))
            for query, text in self.queries.items()
        }
        outcomes = run_statements(
            runner_command(engine, self.warehouse, pyspark=self.uses_pyspark),
            [statement for _, query in runs for statement in statements[query]],
            self.output / f"{engine.name.replace('/', '_')[:200]}.log",
        )
        results = {query: QueryResult() for query in self.queries}
        for (number, query), first in zip(runs, outcomes, strict=True):
            outcome = steps.combine([first, *islice(outcomes, len(statements[query]) - 1)])
            status = _record(results[query], self.check(engine, query, outcome))
            progress = f"round {number}/{self.rounds}"
            print(f"  {engine.name}  {progress}  {query:<24}{status}", flush=True)
            if self.print_plans and number == self.rounds and isinstance(outcome, Success):
                print(outcome.plan, flush=True)
        settings = engine.settings if isinstance(engine, SparkEngine) else {}
        return EngineResult(engine.name, settings, results)

    def check(self, engine: Engine, query: str, outcome: Outcome) -> Outcome:
        """Turns a wrong answer, or a plan that missed the accelerator, into a failure."""
        if isinstance(outcome, Failure):
            return outcome
        node = engine.required_plan_node if isinstance(engine, SparkEngine) else None
        # A command's plan does not show the jobs that it starts.
        if node and self.checks_plans and query not in self.writes and node not in outcome.plan:
            return Failure(f"the plan has no {node}")
        reference, expected = self._references.setdefault(query, (engine, outcome.answer))
        same_types = type(reference) is type(engine)
        difference = find_difference(expected, outcome.answer, same_types=same_types)
        return Failure(f"differs from {reference.name}: {difference}") if difference else outcome


def _record(result: QueryResult, outcome: Outcome) -> str:
    """Adds a round to a result, and returns its line of progress."""
    if isinstance(outcome, Failure):
        result.problem = result.problem or outcome.error
        return "FAILED: " + outcome.error.partition("\n")[0]
    result.seconds.append(outcome.seconds)
    result.shuffled_bytes = outcome.shuffled_bytes
    result.written_bytes = outcome.written_bytes
    result.peak_bytes = max(result.peak_bytes, outcome.peak_bytes or 0)
    return f"{outcome.seconds:8.3f} s"
