"""Writes a suite's tables, once, with stock Spark."""

import fcntl
import shutil
from pathlib import Path

from serac_bench.commands import runner_command
from serac_bench.engines import STOCK
from serac_bench.errors import BenchError
from serac_bench.processes import run_statements
from serac_bench.protocol import Failure
from serac_bench.suite import Suite
from serac_bench.warehouse import open_warehouse


def prepare_warehouse(suite: Suite, data: Path) -> Path:
    """Returns the warehouse that holds the suite's tables, writing them unless they are whole."""
    data.mkdir(parents=True, exist_ok=True)
    warehouse = data.resolve() / suite.name
    # Written last. It holds the path, because Iceberg's metadata does not survive a move.
    marker = warehouse / "complete"
    with (data / f"{suite.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another process that is writing {warehouse}", flush=True)
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists() or marker.read_text() != str(warehouse):
            _write_tables(suite, warehouse)
            marker.write_text(str(warehouse))
    return warehouse


def _write_tables(suite: Suite, warehouse: Path) -> None:
    print(f"Generating {suite.title} in {warehouse}", flush=True)
    if warehouse.exists():
        shutil.rmtree(warehouse)
    scratch = warehouse / "scratch"
    scratch.mkdir(parents=True)
    tables = suite.generate(scratch)
    steps = {name: _create_statement(suite, name, rows) for name, rows in tables.items()}
    steps |= {f"change {number}": change for number, change in enumerate(suite.changes, 1)}
    steps |= {
        f"files of {view}": f"COPY {files.table} {files.format} {view}"
        for view, files in suite.plain_files.items()
    }
    with open_warehouse(warehouse, None if suite.s3_latency is None else 0) as opened:
        command = runner_command(STOCK, opened)
        outcomes = run_statements(command, list(steps.values()), warehouse / "load.log")
        for step, outcome in zip(steps, outcomes, strict=True):
            if isinstance(outcome, Failure):
                raise BenchError(f"cannot write {step} in {warehouse}: {outcome.error}")
            print(f"  {step:<24}{outcome.seconds:8.1f} s", flush=True)
    shutil.rmtree(scratch)


def _create_statement(suite: Suite, table: str, rows: str) -> str:
    clauses = [f"CREATE TABLE {table} USING iceberg"]
    if table in suite.partitioning:
        clauses.append(f"PARTITIONED BY ({suite.partitioning[table]})")
    if table in suite.properties:
        pairs = (f"'{key}' = '{value}'" for key, value in suite.properties[table].items())
        clauses.append(f"TBLPROPERTIES ({', '.join(pairs)})")
    return f"{' '.join(clauses)} AS {rows}"
