"""The statements of one round of a query, and the one outcome that theirs amount to."""

from collections.abc import Sequence
from dataclasses import replace

from serac_bench.protocol import Failure, Outcome, Success
from serac_bench.suite import Write

# Stock prepares each write and reads what it left, whichever engine is measured.
_ACCELERATORS = ("spark.serac.enabled", "spark.comet.enabled")
_OFF = [f"SET {key}=false" for key in _ACCELERATORS]
_ON = [f"RESET {key}" for key in _ACCELERATORS]


def statements(timed: str, write: Write | None) -> list[str]:
    """A query stands alone. A write comes between untimed preparations and checks."""
    if write is None:
        return [timed]
    checksum = (
        f"SELECT count(*), sum(CAST(xxhash64({write.compared}) AS DECIMAL(20))) FROM {write.table}"
    )
    return [*_OFF, *write.preparations, *_ON, timed, *_OFF, checksum, write.size_query]


def combine(outcomes: Sequence[Outcome]) -> Outcome:
    """Takes the outcomes of `statements`. A write's answer is the checksum of its table."""
    successes: list[Success] = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            return outcome
        successes.append(outcome)
    if len(successes) == 1:
        return successes[0]
    timed, *_, checksum, size = successes[-len(_OFF) - 3 :]
    written = size.answer.rows[0][0]
    if written is None:
        return Failure("the statement wrote no file")
    return replace(timed, answer=checksum.answer, written_bytes=int(written))
