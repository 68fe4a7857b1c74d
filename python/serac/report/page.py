"""The report as one HTML page, which has no script and loads nothing."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from serac.report import wording
from serac.report.findings import Fallback, Findings, QueryFindings
from serac.report.operators import Operator

_LINKS = 12


def render(findings: Findings) -> str:
    """Everything that came from the log is escaped."""
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(
        name=escape(findings.name),
        headlines=_lines(f"<p>{line}</p>" for line in wording.headlines(findings)),
        fallbacks=_lines(map(_fallback, findings.fallbacks)) or "<tr><td><td>None<td></tr>",
        queries=_lines(map(_query, findings.queries)),
    )


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(parts)


def _fallback(fallback: Fallback) -> str:
    numbers = sorted(fallback.queries)
    links = " ".join(f'<a href="#query-{number:d}">{number:d}</a>' for number in numbers[:_LINKS])
    more = f" and {len(numbers) - _LINKS} more" if len(numbers) > _LINKS else ""
    return (
        f"<tr><td>{fallback.seconds:,.2f} s</td><td>{escape(fallback.reason)}</td>"
        f"<td>{links}{more}</td></tr>"
    )


def _query(query: QueryFindings) -> str:
    rows = _lines(_operator(*placed) for plan in query.plans for placed in plan.walk())
    return (
        f"<details><summary><b>{query.number:d}</b><span>{wording.duration(query)}</span>"
        f'<meter max="{query.task_seconds:f}" value="{query.native_seconds:f}"></meter>'
        f"<span>{wording.share(query)}</span><span>{wording.speed_up(query)}</span>"
        f"<code>{escape(query.text[:200])}</code></summary>"
        f'<pre id="query-{query.number:d}">{escape(query.text)}</pre>'
        f"<table>{rows}</table></details>"
    )


def _operator(depth: int, operator: Operator) -> str:
    reasons = ["Its input is not native"] if operator.inherits else operator.reasons
    notes = "".join(f"<mark>{escape(reason)}</mark>" for reason in reasons)
    return (
        f'<tr class="{"fallback" if reasons else "native"}"><td>{operator.seconds:,.2f} s</td>'
        f'<td style="padding-left: {depth * 0.8 + 0.6:.1f}em"><b>{escape(operator.name)}</b> '
        f"<code>{escape(operator.details[:400])}</code>{notes}</td></tr>"
    )
