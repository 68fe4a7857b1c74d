"""Reads the named statements of a file in bench/sql."""

import re

from serac_bench import layout


def read_statements(name: str) -> dict[str, str]:
    """Each statement follows a line `-- name: NAME`, and ends with a semicolon."""
    text = (layout.ROOT / "bench/sql" / name).read_text(encoding="utf-8")
    return dict(re.findall(r"^-- name: (\S+)\n(.*?);$", text, re.MULTILINE | re.DOTALL))
