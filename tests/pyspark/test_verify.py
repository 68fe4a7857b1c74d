"""`serac verify`, as a user runs it."""

import re

import pytest


@pytest.fixture
def verify(run, tmp_path):
    def verify_script(script):
        (tmp_path / "q.sql").write_text(script, encoding="utf-8-sig")
        return run("serac", "verify", "q.sql", ...)

    return verify_script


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


@pytest.mark.parametrize(
    "write",
    [
        "WITH w AS (SELECT * FROM ice.db.t) INSERT INTO ice.db.t SELECT * FROM w",
        "CREATE VIEW ice.db.v AS SELECT 1",
    ],
)
def test_a_write_is_refused_before_anything_runs(verify, spark, write):
    done = verify(f"SELECT 1;\n{write}")
    assert "q.sql:2: refused" in done.stderr
    assert (done.returncode, done.stdout) == (2, "")
    assert spark.table("ice.db.t.snapshots").count() == 1
