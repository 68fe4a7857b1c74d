import pytest

from serac_bench.engines import parse_engines
from serac_bench.errors import BenchError


def test_stock_runs_first():
    names = [engine.name for engine in parse_engines("serac,duckdb,stock")]
    assert names == ["stock", "serac", "duckdb"]


def test_a_variant_adds_settings_to_its_own_copy():
    variant, plain = parse_engines("serac:a.b=false:spark.serac.strict=false,serac")
    assert variant.settings == plain.settings | {"a.b": "false", "spark.serac.strict": "false"}
    assert plain.settings["spark.serac.strict"] == "true"


def test_small_containers_give_both_engines_the_same_memory():
    for container in ("offheap", "heap"):
        stock, serac = parse_engines(f"stock-{container},serac-{container}")
        assert stock.heap_mib == serac.heap_mib
        assert stock.settings == {k: v for k, v in serac.settings.items() if ".memory." in k}


@pytest.mark.parametrize("text", ["", "sirac", "serac:oops", "duckdb:a=b"])
def test_bad_engines_are_refused(text):
    with pytest.raises(BenchError):
        parse_engines(text)
