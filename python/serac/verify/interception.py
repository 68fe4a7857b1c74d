"""Changes PySpark, in a script's process, so that all that the script writes goes to scratch.

The JVM's guard refuses commands on anything else. What never becomes a command is refused here.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from pyspark import RDD, SparkContext
from pyspark.sql import DataFrame, DataFrameReader, DataFrameWriter, SparkSession
from pyspark.sql.conf import RuntimeConfig
from pyspark.sql.streaming.readwriter import DataStreamWriter

from serac.errors import SeracError
from serac.session import add_to
from serac.verify import engines
from serac.verify.scratch import Layer, Scratch, check_statement, is_copied

_FORMATS = ("csv", "json", "orc", "parquet", "text")


@dataclass(frozen=True)
class Files:
    """A folder that a script wrote, in the place of the one that it named."""

    place: str
    kind: str
    options: dict[str, str]

    def read(self, spark: SparkSession) -> DataFrame:
        """Values in files of text are compared as text."""
        reader = spark.read.options(**self.options).option("primitivesAsString", True)
        return reader.format(self.kind).load(self.place)


class Interception:
    """The script's first session starts Spark, with the script's own settings."""

    def __init__(self, state: Path, shared: str | None, *, native: bool) -> None:
        self._open = partial(Scratch, state=state, shared=shared)
        self._native = native
        self._may_start = False
        self._stop = SparkContext.stop
        self.spark: SparkSession | None = None
        self.scratch: Scratch | None = None
        self.layer: Layer | None = None
        self.started = 0.0
        # By the path that the script named.
        self.files: dict[str, Files] = {}
        # Kept, since the script may catch the error.
        self.refusal: str | None = None

    def install(self) -> None:
        """For the rest of the process."""
        _wrap(SparkContext, "__init__", self._new_context)
        _wrap(SparkSession.Builder, "getOrCreate", self._get_or_create)
        _wrap(SparkSession, "newSession", lambda call, spark: self._prepared(call(spark)))
        _wrap(SparkSession, "sql", self._sql)
        _wrap(RuntimeConfig, "set", self._set)
        _wrap(DataFrameWriter, "__init__", self._new_writer)
        for name in ("load", *_FORMATS):
            _wrap(DataFrameReader, name, self._read)
        for owner in (SparkSession, SparkContext):
            _wrap(owner, "stop", lambda *_: None)
        unchecked = [(DataStreamWriter, "start"), (DataStreamWriter, "toTable")]
        unchecked += [(RDD, name) for name in dir(RDD) if name.startswith("saveAs")]
        for kind, name in [*unchecked, (SparkSession.Builder, "create")]:
            _wrap(kind, name, partial(self._unchecked, f"{kind.__name__}.{name}"))

    def stop(self) -> None:
        """The script's own calls do nothing, since its outputs must still be read."""
        if self.spark is not None:
            self._stop(self.spark.sparkContext)

    def refuse(self, reason: str) -> NoReturn:
        """Fails the script, and the command."""
        self.refusal = self.refusal or reason
        raise SeracError(reason)

    def redirect(self, path: str, kind: str, options: dict[str, str]) -> str:
        """Where files for a path go instead."""
        assert self.scratch is not None and self.layer is not None
        name = path.rstrip("/")
        fresh = f"{self.scratch.root}/{self.layer.folder.name}/{len(self.files)}"
        place = self.files[name].place if name in self.files else fresh
        self.files[name] = Files(place, kind, options)
        return place

    def _unchecked(self, name: str, *_: Any, **__: Any) -> NoReturn:
        self.refuse(f"refused, because {name} could change more than a scratch copy")

    def _new_context(self, call: Callable[..., None], *arguments: Any, **options: Any) -> None:
        if not self._may_start:
            self.refuse("refused, because only SparkSession.builder can start Spark with Serac")
        call(*arguments, **options)

    def _get_or_create(self, call: Callable[..., SparkSession], builder: Any) -> SparkSession:
        options = builder._options
        connects = "spark.remote" in options or options.get("spark.api.mode") == "connect"
        if connects or {"SPARK_REMOTE", "SPARK_CONNECT_MODE"} & os.environ.keys():
            self._unchecked("a Spark Connect server")
        add_to(builder)
        self._may_start = self.spark is None
        spark = call(builder)
        self._may_start = False
        if self.spark is None:
            try:
                engines.require_serac(spark)
                self.scratch = self._open(spark)
            except BaseException:
                self._stop(spark.sparkContext)  # nothing guards it
                raise
            self.spark, self.started = spark, time.perf_counter()
            self.layer = self.scratch.new_layer()
            self.scratch.use(self.layer)
        return self._prepared(spark)

    def _prepared(self, spark: SparkSession) -> SparkSession:
        if self.scratch is not None:
            self.scratch.copy_catalogs(spark)
            engines.choose(spark, native=self._native)
        return spark

    def _set(self, call: Callable[..., None], *arguments: Any, **options: Any) -> None:
        call(*arguments, **options)
        if self.spark is not None:
            self._prepared(self.spark)

    def _sql(
        self, call: Callable[..., DataFrame], spark: Any, *arguments: Any, **named: Any
    ) -> Any:
        statement = arguments[0] if arguments else named["sqlQuery"]
        try:
            check_statement(spark, statement)
        except SeracError as refusal:
            self.refuse(str(refusal))
        result = call(spark, *arguments, **named)
        if "spark." in statement or "reset" in statement.lower():
            self._prepared(spark)
        return result

    def _new_writer(self, call: Callable[..., None], writer: Any, frame: DataFrame) -> None:
        call(writer, frame)
        writer._jwrite = _Writer(writer._jwrite, frame.sparkSession, self)

    def _read(self, call: Callable[..., DataFrame], *arguments: Any, **options: Any) -> DataFrame:
        def moved(path: Any) -> Any:
            if isinstance(path, list):
                return [moved(each) for each in path]
            for name, files in self.files.items():
                if isinstance(path, str) and f"{path}/".startswith(f"{name}/"):
                    return files.place + path.removeprefix(name)
            return path

        paths = {key: moved(options[key]) for key in options.keys() & {"path", "paths"}}
        return call(*map(moved, arguments), **(options | paths))


class _Writer:
    """Stands for the JVM's DataFrameWriter."""

    def __init__(self, real: Any, spark: SparkSession, hooks: Interception) -> None:
        self._real = real
        self._spark = spark
        self._hooks = hooks
        self._kind = str(spark.conf.get("spark.sql.sources.default"))
        self._options: dict[str, str] = {}

    def __getattr__(self, name: str) -> Callable[..., "_Writer"]:
        return partial(self._call, name)

    def _call(self, name: str, *arguments: Any) -> "_Writer":
        if name == "format":
            self._kind = arguments[0].lower()
        elif name == "option":
            self._options[arguments[0]] = arguments[1]
        elif name == "saveAsTable":
            # For a table of its own, Spark drops the old one before it makes a command.
            if not is_copied(self._spark, arguments[0]):
                self._hooks.refuse(f"refused, because saveAsTable could drop {arguments[0]}")
        elif name in _FORMATS or (name == "save" and arguments and self._kind in _FORMATS):
            kind = self._kind if name == "save" else name
            arguments = (self._hooks.redirect(arguments[0], kind, self._options),)
        getattr(self._real, name)(*arguments)
        return self


def _wrap(owner: type, name: str, replacement: Callable[..., Any]) -> None:
    """The replacement gets the original first."""
    original = getattr(owner, name, None)

    def wrapped(*arguments: Any, **options: Any) -> Any:
        return replacement(original, *arguments, **options)

    setattr(owner, name, wrapped)
