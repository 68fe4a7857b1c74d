"""Decides whether a suite's result is acceptable."""

import re
from collections import Counter
from dataclasses import dataclass, field

from .lists import Suite
from .results import Outcome, SuiteResult

# What Spark's checkAnswer, checkDataset and CheckAnswer say, which no plan's shape excuses.
WRONG_ANSWER = re.compile("Results do not match|Correct Answer|Decoded objects do not match")


@dataclass
class Verdict:
    # Each fails the run.
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def is_known(test: Outcome, known: set[str]) -> bool:
    return test.status == "failed" and test.name in known and not WRONG_ANSWER.search(test.message)


def judge(suite: Suite, result: SuiteResult, known: set[str], check_native: bool) -> Verdict:
    verdict = Verdict()
    on_stock = {test.name: _gist(test) for test in result.stock if test.status == "failed"}
    for test in result.tests:
        kind = test.status
        if is_known(test, known):
            kind = "known"
        elif kind == "failed" and on_stock.get(test.name) == _gist(test):
            kind = "as on stock"
            verdict.notes.append(f"fails on stock too: {test.name}")
        elif kind in ("failed", "crashed"):
            verdict.problems.append(f"{kind}: {test.name}: {' '.join(test.message.split())[:300]}")
        elif kind == "passed" and test.name in known:
            verdict.notes.append(f"no longer fails: {test.name}")
        verdict.counts[kind] += 1
    if check_native and result.native < suite.native:
        verdict.problems.append(f"{result.native} tests ran natively, and {suite.native} used to")
    elif check_native and result.native > suite.native:
        verdict.notes.append(f"{result.native} tests ran natively, and {suite.native} used to")
    if verdict.counts["as on stock"] and not verdict.counts["passed"]:
        verdict.problems.append("no test passes, even on stock")
    return verdict


def _gist(test: Outcome) -> str:
    """The failure's first line, without the numbers that differ from run to run."""
    return re.sub(r"\b[0-9a-f-]*[0-9][0-9a-f-]*", "", test.message.partition("\n")[0])
