"""The command line that starts an engine's runner."""

import os
import shlex
import sys
from pathlib import Path

from serac_bench import layout
from serac_bench.engines import CORES, Engine, SparkEngine
from serac_bench.warehouse import Warehouse


def runner_command(engine: Engine, warehouse: Warehouse, *, pyspark: bool = False) -> list[str]:
    """The command, still without its last argument: the file of statements."""
    if isinstance(engine, SparkEngine):
        runner = [*_spark_command(engine, warehouse), *_application(pyspark)]
    else:
        runner = [sys.executable, "-m", "serac_bench.duckdb_runner"]
    return [*runner, str(warehouse.folder)]


def _application(pyspark: bool) -> list[str]:
    if not pyspark:
        return ["--class", "io.serac.bench.QueryRunner", str(layout.RUNNER_JAR)]
    script = Path(__file__).with_name("pyspark_runner.py")
    return ["--conf", f"spark.pyspark.python={layout.PYSPARK_PYTHON}", str(script)]


def _spark_command(engine: SparkEngine, warehouse: Warehouse) -> list[str]:
    jars = (*engine.class_path, *warehouse.class_path, layout.RUNNER_JAR)
    class_path = [layout.SPARK_CLASSPATH.read_text().strip(), *map(str, jars)]
    command = [
        "java",
        f"@{layout.SPARK_JVM_OPTIONS}",
        f"-Xmx{engine.heap_mib}m",
        "-Dfile.encoding=UTF-8",
        "-Daws.disableEc2Metadata=true",
        f"-Dlog4j2.configurationFile={layout.SPARK_LOGGING.as_uri()}",
        *shlex.split(os.environ.get("BENCH_JAVA_OPTIONS", "")),
        *("-cp", os.pathsep.join(class_path)),
        "org.apache.spark.deploy.SparkSubmit",
        *("--master", f"local[{CORES}]"),
        *("--driver-memory", f"{engine.heap_mib}m"),
    ]
    if engine.jars:
        command += ["--jars", ",".join(map(str, engine.jars))]
    for key, value in (_common_settings(warehouse) | engine.settings).items():
        command += ["--conf", f"{key}={value}"]
    return command


def _common_settings(warehouse: Warehouse) -> dict[str, str]:
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.warehouse.dir": str(warehouse.folder / layout.EXPORTS),
        "spark.sql.defaultCatalog": "bench",
        "spark.sql.catalog.bench": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.bench.default-namespace": layout.NAMESPACE,
    } | {f"spark.sql.catalog.bench.{key}": value for key, value in warehouse.catalog.items()}
