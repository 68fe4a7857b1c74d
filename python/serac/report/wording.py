"""What the summary and the page say alike."""

from serac.report.findings import Findings, QueryFindings

# As `make bench-report` measured it; see docs/python.md.
_ERROR = "In benchmarks, such a total was off by a factor of up to 1.4, and one query by up to 4."


def duration(query: QueryFindings) -> str:
    """From the query's start to its end."""
    if query.seconds is None:
        return "unfinished"
    return f"{'failed, ' if query.failed else ''}{query.seconds:,.2f} s"


def share(query: QueryFindings) -> str:
    """Of the query's task time."""
    return _share(query.native_seconds, query.task_seconds, estimated=query.estimated)


def speed_up(query: QueryFindings) -> str:
    """What is predicted, for a query that succeeded on stock."""
    if query.seconds is None or not query.predicted_seconds:
        return ""
    return f"about {query.seconds / query.predicted_seconds:.1f}x"


def headlines(findings: Findings) -> list[str]:
    """A sentence for each kind of work that the application did."""
    lines = []
    for estimated, engine in ((False, "with Serac"), (True, "on stock Spark")):
        if queries := [query for query in findings.queries if query.estimated == estimated]:
            total = sum(query.task_seconds for query in queries)
            native = _share(sum(q.native_seconds for q in queries), total, estimated=estimated)
            count = "1 query" if len(queries) == 1 else f"{len(queries):,} queries"
            lines.append(f"{count} ran {engine}, in {total:,.1f} s of tasks: {native}.")
    if predicted := sum(query.predicted_seconds or 0 for query in findings.queries):
        before = sum(query.seconds or 0 for query in findings.queries if query.predicted_seconds)
        lines.append(
            f"With Serac, their {before:,.1f} s might be {predicted:,.1f} s: about "
            f"{before / predicted:.1f}x. {_ERROR}"
        )
    if findings.other_task_seconds:
        lines.append(f"{findings.other_task_seconds:,.1f} s of tasks ran outside SQL, on stock.")
    return lines or ["The application ran no task."]


def _share(native: float, total: float, *, estimated: bool) -> str:
    return f"{native / total if total else 0:.0%} {'could be native' if estimated else 'native'}"
