import json

from serac_bench.report import write_report
from serac_bench.results import EngineResult, QueryResult


def engine(name, first, second):
    return EngineResult(name, 3, {}, {"q1": first, "q2": second})


def test_queries_are_compared_with_comet_and_with_the_reference(tmp_path):
    engines = [
        engine("comet", QueryResult([4]), QueryResult([6])),
        engine("serac", QueryResult([1]), QueryResult([3])),
    ]
    write_report("Suite", engines, tmp_path, reference_query="q1")

    markdown = (tmp_path / "results.md").read_text()
    against_comet, against_q1 = markdown.split("## Times as")[1:]
    assert "| q2    | 1.00x | 2.00x |" in against_comet
    assert "| q2    | 1.50x | 3.00x |" in against_q1


def test_totals_ratios_and_failures(tmp_path):
    engines = [
        engine("stock", QueryResult([9, 4, 5], 10), QueryResult([2, 3, 8], 20)),
        engine("fast", QueryResult([1, 2, 3]), QueryResult([3, 2, 1])),
        engine("wrong", QueryResult([1, 1, 1]), QueryResult([1], problem="differs")),
    ]
    write_report("Suite", engines, tmp_path)

    stock, fast, wrong = json.loads((tmp_path / "results.json").read_text())["engines"].values()
    total = stock["total"]
    assert (total["best"], total["median"], total["spread"]) == (6, 8, 11)
    assert total["shuffled_bytes"] == 30
    assert fast["total"]["speedup"] == 3
    assert wrong["total"] == {"problem": "a query failed"}
    markdown = (tmp_path / "results.md").read_text()
    assert "| Total |  6.00 | 2.00 (3.00x) |       failed |" in markdown
    assert "- wrong, q2: differs" in markdown
    assert "<svg" in (tmp_path / "chart.svg").read_text()
