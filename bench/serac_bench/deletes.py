"""One aggregate over lineitem: clean, and with the same tenth deleted in each of three ways."""

from functools import partial
from pathlib import Path

from serac_bench import tpch
from serac_bench.suite import Suite

_FORMAT_VERSIONS = {"clean": "2", "position": "2", "vector": "3", "equality": "2"}
# At scale factor 1, a tenth of the suppliers is 1,000 keys. With the 600,000 that the primary key
# would need, Comet takes minutes or more.
_KEY = "l_suppkey"
# Scattered, so that every page has deleted rows and none can be skipped.
_DELETED = f"pmod(xxhash64({_KEY}), 10) = 0"


def suite(scale: float) -> Suite:
    """The suite at one of TPC-H's scale factors."""
    return Suite(
        f"deletes-sf{scale:g}",
        f"Deletes, SF{scale:g}",
        {kind: tpch.summary_of_lineitem(f"lineitem_{kind}") for kind in _FORMAT_VERSIONS},
        partial(_generate, scale),
        properties={
            f"lineitem_{kind}": {"format-version": version, "write.delete.mode": "merge-on-read"}
            for kind, version in _FORMAT_VERSIONS.items()
        },
        changes=(
            f"DELETE FROM lineitem_position WHERE {_DELETED}",
            f"DELETE FROM lineitem_vector WHERE {_DELETED}",
            "DELETE EQUAL lineitem_equality "
            f"SELECT DISTINCT {_KEY} FROM lineitem_clean WHERE {_DELETED}",
        ),
        reference_query="clean",
    )


def _generate(scale: float, scratch: Path) -> dict[str, str]:
    rows = tpch.generate(scale, ("lineitem",), scratch)["lineitem"]
    return {f"lineitem_{kind}": rows for kind in _FORMAT_VERSIONS}
