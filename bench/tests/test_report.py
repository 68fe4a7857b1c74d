import json
import re
import subprocess
import sys

import pytest

from serac_bench.report import write_report
from serac_bench.results import EngineResult, QueryResult


def engine(name, first, second):
    return EngineResult(name, {}, {"q1": first, "q2": second})


def steady(seconds, **fields):
    return QueryResult([seconds] * 3, **fields)


def read_markdown(folder):
    return re.sub(" +", " ", (folder / "results.md").read_text())


def test_queries_are_compared_with_comet_and_with_the_reference(tmp_path):
    engines = [
        engine("comet", steady(4), steady(6)),
        engine("serac", steady(1), steady(3)),
    ]
    write_report("Suite", 3, engines, tmp_path, reference_query="q1")

    markdown = (tmp_path / "results.md").read_text()
    against_comet, against_q1 = markdown.split("## Times as")[1:]
    assert "| q2    | 1.00x | 2.00x |" in against_comet
    assert "| q2    | 1.50x | 3.00x |" in against_q1


def test_a_time_is_the_median_of_all_rounds_but_the_first(tmp_path):
    engines = [
        engine("stock", QueryResult([90, 4, 50, 8], 10), QueryResult([1, 9, 2, 1], 20)),
        engine("fast", QueryResult([30, 1, 1, 7]), QueryResult([5, 3, 2, 1])),
        engine("wrong", steady(1), QueryResult([1], problem="differs")),
    ]
    write_report("Suite", 4, engines, tmp_path)

    stock, fast, wrong = json.loads((tmp_path / "results.json").read_text())["engines"].values()
    total = stock["total"]
    assert (total["cold"], total["median"], total["spread"]) == (91, 10, 54)
    assert total["shuffled_bytes"] == 30
    assert fast["total"]["speedup"] == 10 / 3
    assert fast["mean_speedup"] == pytest.approx(8**0.5)
    assert (wrong["total"], wrong["mean_speedup"]) == ({"problem": "a query failed"}, None)
    markdown = read_markdown(tmp_path)
    assert "| Total | 10.00 | 3.00 (3.33x) | failed |" in markdown
    assert "| Geometric mean | | 2.83x | - |" in markdown
    assert "| Cold total | 91.00 | 35.00 | failed |" in markdown
    assert "| q1 | 90.00 | 30.00 | 1.00 |" in markdown.split("## Cold")[1]
    assert "- wrong, q2: differs" in markdown
    assert "<svg" in (tmp_path / "chart.svg").read_text()


def test_the_queries_that_serac_loses_are_listed(tmp_path):
    engines = [
        engine("stock", steady(8), steady(8)),
        # Its best round would win.
        engine("serac", steady(1), QueryResult([1, 1, 7])),
        engine("serac-fileio", QueryResult(problem="differs"), steady(1)),
        engine("duckdb", steady(2), steady(2)),
    ]
    write_report("Suite", 3, engines, tmp_path)

    serac, fileio = read_markdown(tmp_path).split("## Speed-up of")[1:]
    assert "| stock | 3.20x | 4.00x |\n| duckdb | 0.80x | 1.00x |" in serac
    assert "- Loses to stock on 0 of 2\n- Loses to duckdb on 1 of 2: q2 (0.50x)\n" in serac
    assert "- Loses to stock on 1 of 2: q1 (failed)\n" in fileio


def test_fewer_than_three_rounds_are_refused():
    command = [sys.executable, "-m", "serac_bench", "--rounds", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "at least 3" in done.stderr) == (2, True)


def test_written_bytes_stand_beside_the_first_engines(tmp_path):
    def writes(name, first, second):
        sizes = (steady(1, written_bytes=size * 2**20) for size in (first, second))
        return engine(name, *sizes)

    write_report("Suite", 3, [writes("stock", 100, 100), writes("serac", 104, 90)], tmp_path)
    sizes = (tmp_path / "results.md").read_text().split("## Written MiB")[1]
    assert "| q1    | 100.00 | 104.00 (+4.0%) |" in sizes
    assert "| Total | 200.00 | 194.00 (-3.0%) |" in sizes

    write_report("Suite", 3, [engine("stock", steady(1), steady(1))], tmp_path)
    assert "Written" not in (tmp_path / "results.md").read_text()
