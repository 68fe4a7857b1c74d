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


def test_written_bytes_stand_beside_the_first_engines(tmp_path):
    def writes(name, first, second):
        sizes = (QueryResult([1], written_bytes=size * 2**20) for size in (first, second))
        return engine(name, *sizes)

    write_report("Suite", [writes("stock", 100, 100), writes("serac", 104, 90)], tmp_path)
    sizes = (tmp_path / "results.md").read_text().split("## Written MiB")[1]
    assert "| q1    | 100.00 | 104.00 (+4.0%) |" in sizes
    assert "| Total | 200.00 | 194.00 (-3.0%) |" in sizes

    write_report("Suite", [engine("stock", QueryResult([1]), QueryResult([1]))], tmp_path)
    assert "Written" not in (tmp_path / "results.md").read_text()
