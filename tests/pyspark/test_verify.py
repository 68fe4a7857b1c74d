"""`serac verify`, as a user runs it."""

import re
from pathlib import Path

import pytest


@pytest.fixture
def verify(run, tmp_path):
    def verify_script(script, *options, name="q.sql"):
        (tmp_path / name).write_text(script, encoding="utf-8-sig")
        return run("serac", "verify", name, ..., *options)

    return verify_script


@pytest.fixture
def untouched(spark, settings, tmp_path_factory):
    """No file of the user's may change, though a table names its own paths and prunes metadata."""
    warehouse = Path(settings["spark.sql.catalog.ice.warehouse"])
    spark.sql(
        f"""CREATE TABLE IF NOT EXISTS ice.db.kept USING iceberg TBLPROPERTIES (
        'write.data.path' = '{warehouse}/elsewhere', 'write.delete.mode' = 'merge-on-read',
        'write.metadata.delete-after-commit.enabled' = 'true',
        'write.metadata.previous-versions-max' = '1') AS SELECT id, id % 3 k FROM range(100)"""
    )

    def files():
        return {file: file.stat().st_mtime_ns for file in warehouse.rglob("*")}

    before = files()
    yield warehouse
    assert files() == before


def verdicts(done):
    return dict(re.findall(r"line (\d+) .*?x  (.*)", done.stdout))


def test_equal_answers_pass(verify):
    done = verify(
        "USE ice.db; -- a; comment\n"
        "SELECT k, sum(id / 3), map(k, array(1.5d)), DATE'99999-01-01' FROM t GROUP BY k;\n"
        "CREATE TEMPORARY VIEW v AS SELECT * FROM t WHERE s != ';';\n"
        "WITH w AS (SELECT * FROM v) SELECT k, id, id FROM w ORDER BY k LIMIT 5;\n"
        "SELECT format_number(id, int(id % 2)) FROM t LIMIT 3"
    )
    assert verdicts(done) == {"2": "same, native", "4": "same, native", "5": "same, partly native"}
    assert "format_number is not supported" in done.stdout
    assert done.returncode == 0


def test_differences_and_errors_fail(verify):
    done = verify(
        "SELECT '${spark.serac.enabled}';\nSELECT rand();\nSELECT * FROM ice.db.absent;\nSELECT 1"
    )
    found = [verdict.split(":")[0] for verdict in verdicts(done).values()]
    assert found[:3] == ["DIFFERS on Serac", "UNSTABLE on stock", "FAILS on stock"]
    assert "1 of 4 are the same" in done.stdout
    assert done.returncode == 1


def test_writes_run_on_copies(verify, untouched, tmp_path):
    done = verify(
        "USE ice.db;\n"
        "DELETE FROM kept WHERE id % 10 = 1;\n"
        "MERGE INTO kept USING t ON kept.id = t.id WHEN MATCHED THEN UPDATE SET k = t.k "
        "WHEN NOT MATCHED AND t.id > 9990 THEN INSERT (id, k) VALUES (t.id, 0);\n"
        "CALL ice.system.rewrite_data_files('db.kept', options => map('rewrite-all', 'true'));\n"
        f"CREATE TABLE made USING iceberg LOCATION '{untouched}/db/made' AS SELECT * FROM kept;\n"
        "UPDATE made SET k = 9 WHERE id = 2 AND '${spark.serac.enabled}' = 'true';\n"
        "SELECT assert_true(count(*) = 99 AND max(k) = 6 AND sum(k) > 0) FROM made;\n"
        "CALL ice.system.expire_snapshots('db.kept', TIMESTAMP '2999-01-01');\n"
        "DROP TABLE kept PURGE",
        *("--rounds", "1", "--scratch", tmp_path / "scratch"),
    )
    found = verdicts(done)
    assert [found.get(line) for line in "23457"] == ["same, native"] * 5, done.stdout + done.stderr
    assert found["6"] == "DIFFERS on Serac: in ice.db.made, row (2, 2) is missing"
    assert "7 of 8 are the same" in done.stdout
    assert not any((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize(
    "write",
    [
        "CREATE VIEW default.v AS SELECT 1",
        "INSERT OVERWRITE DIRECTORY '{}/db/kept' USING parquet SELECT 1",
        "/**/ CALL ice.system.remove_orphan_files('db.kept')",
    ],
)
def test_any_other_change_is_refused(verify, untouched, write):
    done = verify(f"USE spark_catalog;\n{write.format(untouched)}")
    assert "q.sql:2: " in done.stderr and "refused, because" in done.stderr
    assert done.returncode == 2


SCRIPT = """
import sys
from pyspark.sql import SparkSession, functions as f
with SparkSession.builder.config("spark.sql.defaultCatalog", "ice").getOrCreate() as spark:
    out = sys.argv[1]
    spark.table("db.t").write.partitionBy("k").parquet(out + "/rows")
    totals = spark.read.parquet(out + "/rows").groupBy("k").agg(f.sum(f.col("id") / 7).alias("sum"))
    totals.withColumn("at", f.current_timestamp()).writeTo("db.totals").create()
    spark.table("db.kept").write.mode("append").saveAsTable("db.kept")
"""


def test_a_scripts_tables_and_files_are_compared(verify, untouched):
    done = verify(SCRIPT, "--ignore-column", "at", "--", untouched, name="job.py")
    for output in ("ice.db.kept", "ice.db.totals", f"{untouched}/rows"):
        assert f"{output}: same" in done.stdout, done.stdout + done.stderr
    assert "3 of 3 are the same, native" in done.stdout
    assert done.returncode == 0


def test_a_scripts_differences_are_told_from_chance(verify, untouched):
    done = verify(
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        "spark.sql('SELECT uuid() u').writeTo('ice.db.drawn').create()\n"
        "spark.sql('SELECT ${spark.serac.enabled} e').write.csv('flag', header=True)",
        name="job.py",
    )
    assert "ice.db.drawn: UNSTABLE on stock" in done.stdout, done.stdout + done.stderr
    assert 'flag: DIFFERS on Serac: row ("false") is missing' in done.stdout
    assert done.returncode == 1


def test_a_script_cannot_get_past_the_copies(verify, untouched):
    done = verify(
        "from pyspark.sql import SparkSession\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        f"rows, path = spark.table('ice.db.kept'), '{untouched}/db/kept'\n"
        "for write in (\n"
        "    lambda: rows.write.mode('overwrite').saveAsTable('plain'),\n"
        "    lambda: rows.write.format('iceberg').mode('append').save(path),\n"
        "    lambda: rows.write.option('path', path).mode('overwrite').save(),\n"
        "    lambda: rows.rdd.saveAsTextFile(path + '/text'),\n"
        "    lambda: spark.sql('ALTER TABLE ice.db.kept RENAME TO ice.db.moved'),\n"
        "):\n"
        "    try: write()\n"
        "    except Exception as error: print('refused, because' in str(error))",
        name="job.py",
    )
    assert done.stdout.split()[-5:] == ["True"] * 5, done.stdout + done.stderr
    assert done.returncode == 2


def test_the_version_is_printed(run):
    assert re.fullmatch(r"serac \d+\.\d+\.\d+\n", run("serac", "--version").stdout)
