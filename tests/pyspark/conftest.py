import os
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

import serac

os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"

TYPES = """SELECT id, s, id % 2 = 0 b, tinyint(k) i8, smallint(id) i16, float(id / 3) f, id / 7 d,
  CAST(id / 8 AS decimal(9, 3)) small, CAST(-id AS decimal(30, 4)) wide, binary(s) bytes,
  date_add(DATE'2020-01-01', int(id)) day, timestamp_seconds(id * 86000) at,
  CAST(timestamp_seconds(id) AS timestamp_ntz) clock, array(s, NULL) list,
  if(k = 0, NULL, named_struct('a', k, 'b', if(k = 1, NULL, array(id)))) record,
  map(k, s) pairs, 'x' same FROM ice.db.t"""


@pytest.fixture(scope="session")
def settings(tmp_path_factory):
    classpath = Path(os.environ["SPARK_CLASSPATH"]).read_text().strip().split(os.pathsep)
    return {
        "spark.ui.enabled": "false",
        "spark.jars": next(jar for jar in classpath if "iceberg-spark-runtime" in jar),
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.shuffle.partitions": "2",
    }


@pytest.fixture(scope="session")
def spark(settings):
    # The user's jar is set after Serac's.
    builder = serac.configure(SparkSession.builder).master("local[2]").config(map=settings)
    with builder.getOrCreate() as session:
        session.sql(
            "CREATE TABLE ice.db.t USING iceberg AS SELECT id, id % 7 k, "
            "if(id % 5 = 0, NULL, repeat('é', int(id % 20))) s FROM range(10000)"
        )
        yield session


@pytest.fixture
def configure(spark):
    """Changes settings until the test ends."""
    changed = set()

    def change(values):
        changed.update(values)
        for key, value in values.items():
            spark.conf.set(key, str(value))

    yield change
    for key in changed:
        spark.conf.unset(key)


@pytest.fixture
def run(spark, settings, tmp_path):
    """Runs a command in a folder of its own. `...` stands for the settings of the tables."""
    options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]

    def run_command(*words):
        command = [each for word in words for each in (options if word is ... else [word])]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run_command
