import argparse
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from . import lists
from .lists import KnownFailure, Suite
from .results import SuiteResult
from .verdict import Verdict, is_known, judge
from .worker import Worker


class Run:
    def __init__(self, options: argparse.Namespace, known: list[KnownFailure]) -> None:
        self._options = options
        self._known = known
        # Only whole suites are resumed from.
        self._results: Path = options.output / ("partial" if options.tests else "results")
        self._results.mkdir(parents=True, exist_ok=True)
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self.workers = [
            Worker(options.classpath, options.output / f"jvm-{number}")
            for number in range(options.jvms)
        ]
        for worker in self.workers:
            self._idle.put(worker)

    def forget(self, suite: Suite) -> None:
        self._file(suite).unlink(missing_ok=True)

    def check(self, suite: Suite) -> tuple[SuiteResult, Verdict]:
        known = {failure.test for failure in self._known if failure.suite == suite.name}
        if not self._file(suite).exists():
            self._run(suite, known).save(self._file(suite))
        result = SuiteResult.load(self._file(suite))
        check_native = not (self._options.tests or self._options.record)
        verdict = judge(suite, result, known, check_native)
        seconds = sum(test.seconds for test in result.tests)
        lines = [f"{suite.name}: {describe(verdict.counts, result.native)}, {seconds:.0f} s"]
        lines += [f"  {line}" for line in verdict.notes + verdict.problems]
        print("\n".join(lines), flush=True)
        return result, verdict

    def _run(self, suite: Suite, known: set[str]) -> SuiteResult:
        worker = self._idle.get()
        try:
            tests = worker.run(suite, self._options.tests, stock=False)
            suspects = [
                f"\\A\\Q{test.name}\\E\\z"
                for test in tests
                if test.status == "failed" and not is_known(test, known)
            ]
            stock = worker.run(suite, "|".join(suspects), stock=True) if suspects else []
            return SuiteResult(tests, stock)
        finally:
            self._idle.put(worker)

    def _file(self, suite: Suite) -> Path:
        return self._results / f"{suite.name}.json"


def describe(counts: Counter[str], native: int) -> str:
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
    return f"{counts.total()} tests ({kinds}), {native} native"


def record(suites: list[Suite], known: list[KnownFailure], results: dict[str, SuiteResult]) -> None:
    """Rewrites the native counts, and drops the known failures that passed. It adds none."""
    whole = {
        name: result.native
        for name, result in results.items()
        if all(test.status != "crashed" for test in result.tests)
    }
    lists.write_suites(
        [replace(suite, native=whole.get(suite.name, suite.native)) for suite in suites]
    )
    passed = {
        (name, test.name)
        for name, result in results.items()
        for test in result.tests
        if test.status == "passed"
    }
    lists.write_known([each for each in known if (each.suite, each.test) not in passed])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="host_suites")
    parser.add_argument("--classpath", required=True)
    parser.add_argument("--output", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--jvms", required=True, type=int)
    parser.add_argument("--suites", default="", type=re.compile)
    parser.add_argument("--tests", default="")
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    if options.tests and (options.resume or options.record):
        parser.error("only whole suites are resumed or recorded")
    return options


def main() -> None:
    options = parse_options()
    suites, known = lists.read_suites(), lists.read_known()
    chosen = [suite for suite in suites if options.suites.search(suite.name)]
    run = Run(options, known)
    if not options.resume:
        for suite in chosen:
            run.forget(suite)
    with ThreadPoolExecutor(options.jvms) as pool:
        checked = dict(
            zip((suite.name for suite in chosen), pool.map(run.check, chosen), strict=True)
        )
    statuses = [worker.close() for worker in run.workers]
    if options.record:
        record(suites, known, {name: result for name, (result, _) in checked.items()})

    counts = sum((verdict.counts for _, verdict in checked.values()), Counter[str]())
    print(f"In all: {describe(counts, sum(result.native for result, _ in checked.values()))}")
    if failed := [name for name, (_, verdict) in checked.items() if verdict.problems]:
        sys.exit(f"Failed: {', '.join(failed)}. Traces are in {options.output}")
    if any(statuses):
        sys.exit(f"A JVM failed as it ended. Its log is in {options.output}")
    if not counts:
        sys.exit("No test has such a name")


if __name__ == "__main__":
    try:
        main()
    except lists.ListError as error:
        sys.exit(str(error))
