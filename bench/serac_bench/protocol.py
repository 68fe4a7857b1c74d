"""What a runner process tells the harness.

A runner is given a JSON file with a list of SQL statements. It prints `@ready` once it has
started, then one `@run JSON` line for each statement, in order. QueryRunner.java is the other
writer of these lines.
"""

import json
from dataclasses import asdict, dataclass

from serac.answers import Answer, Ordering

READY = "@ready"
RUN = "@run "


@dataclass(frozen=True)
class Success:
    """One timed execution of one statement."""

    seconds: float
    shuffled_bytes: int | None
    answer: Answer
    plan: str
    # The size of the files that a write added, which the harness finds out.
    written_bytes: int | None = None
    # The most memory that the process has had resident so far.
    peak_bytes: int | None = None


@dataclass(frozen=True)
class Failure:
    """An execution that gave no answer, or one that does not count."""

    error: str


Outcome = Success | Failure


def encode(outcome: Outcome) -> str:
    """The `@run` line for an outcome."""
    return RUN + json.dumps(asdict(outcome))


def decode(line: str) -> Outcome:
    """The outcome in a `@run` line."""
    fields = json.loads(line.removeprefix(RUN))
    if "error" in fields:
        return Failure(fields["error"])
    answer = fields["answer"]
    ordering = Ordering(**answer["ordering"]) if answer["ordering"] else None
    return Success(
        fields["seconds"],
        fields["shuffled_bytes"],
        Answer(answer["types"], answer["rows"], ordering),
        fields["plan"],
        peak_bytes=fields["peak_bytes"],
    )
