"""Runs PySpark's queries on Iceberg tables in Serac's native engine."""

from serac.errors import SeracError
from serac.jars import jar_path
from serac.session import configure

__all__ = ["SeracError", "configure", "jar_path"]
