"""Keeps writes on scratch copies. The JVM's `io.serac.spark.verify` has the other half."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

from pyspark.sql import SparkSession

from serac.errors import SeracError
from serac.verify.statements import words

_CATALOG = re.compile(r"spark\.sql\.catalog\.[^.]+")
_ICEBERG = {f"org.apache.iceberg.spark.Spark{kind}Catalog" for kind in ("", "Session")}
_COPYING = "io.serac.spark.verify.ScratchCatalog"
_EXPLAINING = ("explain", "logical", "formatted", "extended", "codegen", "cost")
# They touch files only through the table.
_PROCEDURES = (
    "expire_snapshots",
    "rewrite_data_files",
    "rewrite_manifests",
    "rewrite_position_delete_files",
)


@dataclass(frozen=True)
class Layer:
    """What one run has changed. It is a folder on the driver, with a small file for each table."""

    folder: Path

    def tables(self) -> dict[str, bool]:
        """Whether each still exists, by its quoted name."""
        return {unquote_plus(file.name): file.stat().st_size > 0 for file in self.folder.iterdir()}


class Scratch:
    """While one is open, the session refuses to change anything else."""

    def __init__(self, spark: SparkSession, state: Path, shared: str | None) -> None:
        """Runs with the same `state`, a local folder with a unique name, share their copies."""
        self._spark = spark
        self._jvm: Any = spark._jvm
        self._state = state
        self._is_shared = shared is not None or spark.sparkContext.master.startswith("local")
        place = self._jvm.org.apache.hadoop.fs.Path(f"{shared or f'file:{state}'}/{state.name}")
        self._files = place.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf())
        self._place = self._files.makeQualified(place)
        self.root: str = self._place.toString()
        self._base = Layer(state / "base")
        self._base.folder.mkdir(exist_ok=True)
        self.use(self._base)

    def copy_catalogs(self, spark: SparkSession) -> None:
        """Puts a copy in front of each Iceberg catalog that the session has not yet used."""
        if not self._is_shared:
            raise SeracError("on a cluster, writes need --scratch: a folder that all nodes share")
        conf = spark._jsparkSession.conf()
        settings = dict(self._jvm.scala.collection.JavaConverters.mapAsJavaMap(conf.getAll()))
        for key, value in settings.items():
            if _CATALOG.fullmatch(key) and value in _ICEBERG:
                for option in ("type", "catalog-impl"):
                    if settings.get(f"{key}.{option}", _COPYING) != _COPYING:
                        conf.set(f"{key}.serac-real-{option}", settings[f"{key}.{option}"])
                        conf.unset(f"{key}.{option}")
                conf.set(f"{key}.catalog-impl", _COPYING)
                conf.set(f"{key}.cache-enabled", "false")

    def new_layer(self) -> Layer:
        """One in which all tables are as the base has them."""
        return Layer(Path(tempfile.mkdtemp(dir=self._state)))

    def use(self, layer: Layer) -> None:
        """Tables that are loaded from now on are read and written in the layer."""
        scratch = self._jvm.io.serac.spark.verify.Scratch
        scratch.use(self.root, str(self._base.folder), str(layer.folder))

    def accept(self, layer: Layer) -> None:
        """Makes a layer's changes the start of all later runs."""
        shutil.copytree(layer.folder, self._base.folder, dirs_exist_ok=True)
        self.use(self._base)

    def remove(self) -> None:
        """Deletes all that was written."""
        self._files.delete(self._place, True)


def is_copied(spark: SparkSession, name: str) -> bool:
    """Whether a name is in a copied catalog. Spark's own may pass work on, so it is none."""
    state = spark._jsparkSession.sessionState()
    catalogs = state.catalogManager()
    named = state.sqlParser().parseMultipartIdentifier(name)
    has_catalog = named.size() > 1 and catalogs.isCatalogRegistered(named.head())
    catalog = catalogs.catalog(named.head()) if has_catalog else catalogs.currentCatalog()
    jvm: Any = spark._jvm
    return catalog.name() != "spark_catalog" and bool(
        jvm.io.serac.spark.verify.ScratchGuard.isScratch(catalog)
    )


def check_statement(spark: SparkSession, statement: str) -> None:
    """Spark runs a procedure while it analyzes the statement, before the JVM's guard sees it."""
    jvm: Any = spark._jvm
    expanded = jvm.org.apache.spark.sql.internal.VariableSubstitution().substitute(statement)
    found = words(expanded)
    first = [word.lower() for word in found if word.lower() not in _EXPLAINING][:1]
    is_labelled = [word.lower() for word in found[1:3]] == [":", "begin"]
    if first in (["begin"], ["execute"]) or is_labelled:
        raise SeracError("refused, because a statement within a statement cannot be checked")
    if first == ["call"]:
        start = [word.lower() for word in found].index("call") + 1
        name = "".join(found[start:]).partition("(")[0]
        is_known = name.rpartition(".")[2].strip("`").lower() in _PROCEDURES
        if not is_known or not is_copied(spark, name):
            raise SeracError(f"refused, because {name} could change more than a scratch copy")
