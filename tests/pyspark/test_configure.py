"""`serac.configure` works however Spark is started."""

import socket
import sys

import pyspark
import pytest

import serac

JOB = """
import serac
from pyspark.sql import SparkSession
spark = serac.configure(SparkSession.builder{options}).getOrCreate()
frame = spark.sql("SELECT sum(id) FROM ice.db.t")
frame.explain()
print(frame.first()[0], spark.conf.get("spark.plugins"))
"""


def assert_native(done):
    assert "SeracScan" in done.stdout, done.stderr
    assert "49995000" in done.stdout


def test_spark_submits_jars_and_plugins_stay(run, tmp_path):
    (tmp_path / "Mine.java").write_text(
        "import org.apache.spark.api.plugin.*; public class Mine implements SparkPlugin {"
        "public DriverPlugin driverPlugin() { return null; }"
        "public ExecutorPlugin executorPlugin() { return null; } }"
    )
    run("javac", "-proc:none", "-cp", f"{pyspark.__path__[0]}/jars/*", "Mine.java")
    (tmp_path / "job.py").write_text(JOB.format(options=""))
    done = run(
        "spark-submit", ..., "--driver-class-path", ".", "-c", "spark.plugins=Mine", "job.py"
    )
    assert_native(done)
    assert "Mine,io.serac.spark.SeracPlugin" in done.stdout


@pytest.mark.skipif(pyspark.__version__ < "4", reason="PySpark 3.5 does not ship the server")
def test_a_connect_client_gets_native_plans(run, settings):
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", 15002)) == 0:
            pytest.skip("another Spark Connect server has the port")
    local = settings | {"spark.connect.grpc.binding.address": "127.0.0.1"}
    job = JOB.format(options=f".remote('local[2]').config(map={local!r})")
    done = run(sys.executable, "-c", f"{job}print(frame.toPandas().shape)")
    assert_native(done)
    assert "(1, 1)" in done.stdout


def test_another_version_runs_on_stock(run):
    job = "import pyspark; pyspark.__version__ = '3.4.1'" + JOB.format(options="").split("frame")[0]
    done = run(sys.executable, "-c", f"{job}print(spark.range(5).count())")
    assert done.stdout == "5\n"
    assert "Serac is off: it runs on Spark" in done.stderr


def test_a_jar_is_never_for_another_scala():
    with pytest.raises(serac.SeracError, match=r"this is 4\.1_2\.12"):
        serac.jar_path("4.1.0", "2.12.20")


def test_a_vendors_version_gets_its_minor_versions_jar():
    minor = pyspark.__version__[:3]
    assert serac.jar_path(f"{minor}.1-vendor-7").name == f"serac-spark-{minor}.jar"
