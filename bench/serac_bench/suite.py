"""What a benchmark suite consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Suite:
    """Queries, and the way to make their tables."""

    # Names the folders of the data and of the results.
    name: str
    title: str
    # SQL by query name.
    queries: dict[str, str]
    # Given a scratch folder, returns for each table the Spark query that yields its rows.
    generate: Callable[[Path], dict[str, str]]
