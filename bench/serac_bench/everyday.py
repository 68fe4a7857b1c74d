"""Queries of the kinds that people run every day, over skewed, nested and messy events."""

from string import Template

from serac_bench.sql_files import read_statements
from serac_bench.suite import Suite

_EVENTS = 3_000_000
_EVENTS_PER_USER = 15


def suite(scale: float) -> Suite:
    """The suite over `scale` times three million events."""
    return Suite(
        f"everyday-sf{scale:g}",
        f"Everyday queries, SF{scale:g}",
        read_statements("everyday.sql"),
        lambda _scratch: tables(int(scale * _EVENTS)),
        is_portable=False,
        checks_plans=False,
    )


def tables(events: int) -> dict[str, str]:
    """The query that makes each table. One may read the tables before it."""
    sizes = {"events": max(events, 1), "users": events // _EVENTS_PER_USER + 1}
    return {
        name: Template(text).substitute(sizes)
        for name, text in read_statements("event_tables.sql").items()
    }
