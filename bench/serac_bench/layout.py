"""Where the benchmark finds what the Makefile built or fetched."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SPARK_LINE = os.environ.get("SPARK_LINE", "4.1")

SERAC_JAR = ROOT / f"dist/serac-spark-{SPARK_LINE}.jar"
COMET_JAR = ROOT / "build/bench/comet.jar"
QUERIES_JAR = ROOT / "build/bench/spark-sql-tests.jar"
S3_JARS = (ROOT / "build/bench/iceberg-aws-bundle.jar", ROOT / "build/bench/sqlite-jdbc.jar")
S3_SERVER = ROOT / "scripts/s3_server.py"
RUNNER_JAR = ROOT / f"bench/target/{SPARK_LINE}/serac-bench.jar"
PYSPARK_PYTHON = ROOT / f"build/pyspark-{SPARK_LINE}/bin/python"
SPARK_CLASSPATH = ROOT / f"build/spark-{SPARK_LINE}.classpath"
SPARK_JVM_OPTIONS = ROOT / "scripts/spark-jvm.options"
SPARK_LOGGING = ROOT / "bench/log4j2.properties"

# Tables are in WAREHOUSE/NAMESPACE/TABLE.
NAMESPACE = "db"
# Those of Spark's own catalog, which last as long as a runner, are in this folder of the warehouse.
EXPORTS = "exports"
