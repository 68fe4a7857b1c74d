"""`serac report` on logs that Spark wrote, and its page in a browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import serac

HOSTILE = "</pre></code><img src=x onerror=alert(1)><script>document.title='run'</script> $name"
QUERIES = f"""
SELECT k, count(*) FROM ice.db.t GROUP BY k;
SELECT max(format_number(id, int(id % 2))) FROM ice.db.t WHERE s != "{HOSTILE}"
"""
JOB = f"""
from pyspark.sql import SparkSession
with SparkSession.builder.appName("<b>nightly</b>").getOrCreate() as spark:
    for query in {QUERIES!r}.split(";"):
        spark.sparkContext.setJobDescription(query.strip())
        spark.sql(query).collect()
"""


@pytest.fixture
def write_log(run, spark, settings, tmp_path):
    def write(with_serac, codec, rolling):
        (tmp_path / "job.py").write_text(JOB)
        (tmp_path / "logs").mkdir()
        chosen = {
            "spark.eventLog.enabled": True,
            "spark.eventLog.dir": tmp_path / "logs",
            "spark.eventLog.compress": codec is not None,
            "spark.eventLog.compression.codec": codec or "zstd",
            "spark.eventLog.rolling.enabled": rolling,
            "spark.jars": f"{settings['spark.jars']},{serac.jar_path(spark.version)}",
            "spark.plugins": "io.serac.spark.SeracPlugin" if with_serac else "",
        }
        options = [word for key, value in chosen.items() for word in ("-c", f"{key}={value}")]
        assert run("spark-submit", ..., *options, "job.py").returncode == 0
        return next((tmp_path / "logs").glob("[!.]*"))

    return write


def test_a_stock_log_gets_an_estimate_even_while_it_grows(run, write_log):
    log = write_log(with_serac=False, codec="lz4", rolling=False)
    growing = log.with_name(f"{log.name}.inprogress")
    growing.write_bytes(log.read_bytes()[:-40])
    for file in (log, growing):
        done = run("serac", "report", file)
        assert "ran on stock Spark" in done.stdout, done.stderr
        assert "100% could be native  SELECT k, count(*)" in done.stdout


def test_the_page_marks_fallbacks_and_keeps_text_as_text(run, write_log, tmp_path):
    done = run("serac", "report", write_log(with_serac=True, codec="zstd", rolling=True))
    assert "2 queries ran with Serac" in done.stdout, done.stderr
    assert "100% native  SELECT k, count(*)" in done.stdout
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "serac-report.html").as_uri())
        assert page.title() == "Serac report: <b>nightly</b>"
        assert not page.locator("mark").first.is_visible()
        page.locator("#fallbacks tr", has_text="format_number").get_by_role("link").click()
        assert "format_number is not supported" in page.locator("mark:visible").first.inner_text()
        assert HOSTILE in page.locator("pre:visible").inner_text()
        assert page.locator("img, script").count() == 0
        assert len(requests) == 1


def test_a_plain_log_is_read_and_a_damaged_one_named(run, write_log):
    log = write_log(with_serac=True, codec=None, rolling=False)
    assert "2 queries ran with Serac" in run("serac", "report", log).stdout
    damaged = log.with_name("damaged")
    damaged.write_text(log.read_text().replace("\n", "\n}", 1))
    done = run("serac", "report", damaged)
    assert f"{damaged}: line 2 is not a Spark event" in done.stderr
    assert done.returncode == 2
