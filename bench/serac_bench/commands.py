"""The command line that starts an engine's runner."""

import os
import shlex
import sys

from serac_bench import layout
from serac_bench.engines import CORES, Engine, SparkEngine
from serac_bench.warehouse import Warehouse


def runner_command(engine: Engine, warehouse: Warehouse) -> list[str]:
    """The command, still without its last argument: the file of statements."""
    if isinstance(engine, SparkEngine):
        return _spark_command(engine, warehouse)
    return [sys.executable, "-m", "serac_bench.duckdb_runner", str(warehouse.folder)]


def _spark_command(engine: SparkEngine, warehouse: Warehouse) -> list[str]:
    jars = engine.class_path + warehouse.class_path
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
        *("--class", "io.serac.bench.QueryRunner"),
    ]
    if engine.jars:
        command += ["--jars", ",".join(map(str, engine.jars))]
    for key, value in (_common_settings(warehouse) | engine.settings).items():
        command += ["--conf", f"{key}={value}"]
    return [*command, str(layout.RUNNER_JAR)]


def _common_settings(warehouse: Warehouse) -> dict[str, str]:
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.defaultCatalog": "bench",
        "spark.sql.catalog.bench": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.bench.default-namespace": layout.NAMESPACE,
    } | {f"spark.sql.catalog.bench.{key}": value for key, value in warehouse.catalog.items()}
