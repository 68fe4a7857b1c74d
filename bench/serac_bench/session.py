"""Measures engines one after another, and checks their answers against the first one's."""

from dataclasses import dataclass, field
from pathlib import Path

from serac_bench.answers import Answer, find_difference
from serac_bench.commands import runner_command
from serac_bench.engines import Engine, SparkEngine
from serac_bench.processes import run_statements
from serac_bench.protocol import Failure, Outcome, Success
from serac_bench.results import EngineResult, QueryResult
from serac_bench.warehouse import Warehouse


@dataclass
class Session:
    """One run of the benchmark."""

    warehouse: Warehouse
    queries: dict[str, str]
    output: Path
    print_plans: bool
    # The first answer to each query, and the engine that gave it.
    _references: dict[str, tuple[Engine, Answer]] = field(default_factory=dict)

    def measure(self, engine: Engine, rounds: int) -> EngineResult:
        """Runs every query once per round, in a process of the engine's own."""
        print(f"\nStarting {engine.name}", flush=True)
        runs = [(number, query) for number in range(1, rounds + 1) for query in self.queries]
        outcomes = run_statements(
            runner_command(engine, self.warehouse),
            [self.queries[query] for _, query in runs],
            self.output / f"{engine.name.replace('/', '_')[:200]}.log",
        )
        results = {query: QueryResult() for query in self.queries}
        for (number, query), outcome in zip(runs, outcomes, strict=True):
            status = _record(results[query], self.check(engine, query, outcome))
            print(f"  {engine.name}  round {number}/{rounds}  {query:<14}{status}", flush=True)
            if self.print_plans and number == rounds and isinstance(outcome, Success):
                print(outcome.plan, flush=True)
        settings = engine.settings if isinstance(engine, SparkEngine) else {}
        return EngineResult(engine.name, rounds, settings, results)

    def check(self, engine: Engine, query: str, outcome: Outcome) -> Outcome:
        """Turns a wrong answer, or a plan that missed the accelerator, into a failure."""
        if isinstance(outcome, Failure):
            return outcome
        node = engine.required_plan_node if isinstance(engine, SparkEngine) else None
        if node and node not in outcome.plan:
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
    return f"{outcome.seconds:8.3f} s"
