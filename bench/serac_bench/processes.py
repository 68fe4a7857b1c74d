"""Feeds statements to a runner process, and starts another if it dies."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from serac_bench import protocol


def run_statements(
    command: Sequence[str], statements: Sequence[str], log: Path
) -> Iterator[protocol.Outcome]:
    """Yields one outcome for each statement. The process's other output is appended to `log`."""
    done = 0
    while done < len(statements):
        for outcome in _run_process(command, statements[done:], log):
            done += 1
            yield outcome


def _run_process(
    command: Sequence[str], statements: Sequence[str], log: Path
) -> Iterator[protocol.Outcome]:
    """Yields outcomes up to and including that of the statement which killed the process."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as job, log.open("a") as log_file:
        json.dump(list(statements), job)
        job.flush()
        started = False
        remaining = len(statements)
        with subprocess.Popen(
            [*command, job.name], stdout=subprocess.PIPE, stderr=log_file, encoding="utf-8"
        ) as process:
            for line in process.stdout or ():
                if line.startswith(protocol.READY):
                    started = True
                elif line.startswith(protocol.RUN) and line.endswith("\n"):
                    remaining -= 1
                    yield protocol.decode(line)
                else:
                    print(line, end="", file=log_file, flush=True)
    status = f"status {process.returncode}; see {log}"
    if not started:
        yield from [protocol.Failure(f"the engine did not start: {status}")] * remaining
    elif remaining:
        yield protocol.Failure(f"the engine's process ended: {status}")
