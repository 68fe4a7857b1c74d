"""Scans of lineitem from an S3 server that answers 20 ms late: in large files, and by month."""

from functools import partial
from pathlib import Path

from serac_bench import tpch
from serac_bench.suite import Suite

_LATENCY_SECONDS = 0.020
_LAYOUTS = ("whole", "monthly")


def suite(scale: float) -> Suite:
    """The suite at one of TPC-H's scale factors."""
    return Suite(
        f"s3-sf{scale:g}",
        f"S3 with 20 ms added to each request, SF{scale:g}",
        {layout: tpch.summary_of_lineitem(f"lineitem_{layout}") for layout in _LAYOUTS},
        partial(_generate, scale),
        partitioning={"lineitem_monthly": "months(l_shipdate)"},
        s3_latency=_LATENCY_SECONDS,
    )


def _generate(scale: float, scratch: Path) -> dict[str, str]:
    rows = tpch.generate(scale, ("lineitem",), scratch)["lineitem"]
    return {f"lineitem_{layout}": rows for layout in _LAYOUTS}
