"""Lets `toArrow` and `toPandas` take the engine's batches, which Spark would turn into rows."""

from typing import Any

from pyspark.sql.pandas.conversion import PandasConversionMixin

from serac.session import EXTENSIONS

_collect_through_rows: Any = PandasConversionMixin._collect_as_arrow


class _ServedBySerac:
    """A JVM DataFrame with one method replaced."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __getattr__(self, name: str) -> Any:
        return getattr(self._frame._jdf, name)

    def collectAsArrowToPython(self) -> Any:  # noqa: N802
        jvm = self._frame.sparkSession._jvm
        return jvm.org.apache.spark.sql.serac.ArrowCollector.serve(self._frame._jdf)


def _collect(frame: Any, *arguments: Any, **options: Any) -> Any:
    conf = frame.sparkSession.conf
    if (
        EXTENSIONS in (conf.get("spark.sql.extensions", None) or "")
        and conf.get("spark.serac.enabled", "true").lower() == "true"
        and conf.get("spark.serac.mode", "native").lower() == "native"
    ):
        frame = type(frame)(_ServedBySerac(frame), frame.sparkSession)
    return _collect_through_rows(frame, *arguments, **options)


def install() -> None:
    """Takes effect on every session that has Serac on."""
    PandasConversionMixin._collect_as_arrow = _collect  # type: ignore[method-assign, assignment]
