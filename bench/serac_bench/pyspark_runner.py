"""The runner for PySpark, which times the pipeline's steps and leaves SQL to QueryRunner.java."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from serac_bench import protocol
from serac_bench.pipeline import STEP
from serac_bench.pipeline_steps import STEPS


def _run(spark: SparkSession, runner: Any, statement: str) -> str:
    if not statement.startswith(STEP):
        return str(runner.run(statement))
    shuffled_before = runner.shuffledBytes()
    start = time.perf_counter()
    try:
        STEPS[statement.removeprefix(STEP)](spark)
    except (PySparkException, Py4JJavaError) as error:
        return protocol.encode(protocol.Failure(str(error)))
    return str(runner.finished(time.perf_counter() - start, shuffled_before))


def main(warehouse: str, statements: Path) -> None:
    """Runs the statements, and reports as `protocol` describes."""
    with SparkSession.builder.getOrCreate() as spark:
        java: Any = spark._jvm
        runner = java.io.serac.bench.QueryRunner(spark._jsparkSession, warehouse)
        print(protocol.READY, flush=True)
        for statement in json.loads(statements.read_text()):
            print(_run(spark, runner, statement), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
