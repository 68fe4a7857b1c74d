"""Reads the notes that Serac adds to a plan's text."""

import re

_NOTE = re.compile(r"^[ :+-]*Serac fallback: (.+?): (.+)$", re.MULTILINE)


def fallbacks_in(plan: str) -> list[tuple[str, str]]:
    """Each operator's name and the reason, once."""
    return list(dict.fromkeys(_NOTE.findall(plan)))
