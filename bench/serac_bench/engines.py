"""The engines that can be measured, and their settings."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from serac_bench import layout
from serac_bench.errors import BenchError

CORES = 2
MEMORY_GIB = 12
OFF_HEAP_GIB = 8


@dataclass(frozen=True)
class SparkEngine:
    """Spark, with or without an accelerator."""

    name: str
    heap_mib: int
    settings: dict[str, str] = field(default_factory=dict)
    class_path: tuple[Path, ...] = ()
    jars: tuple[Path, ...] = ()
    # A plan without this text did not use the accelerator, so its time would mislead.
    required_plan_node: str | None = None


@dataclass(frozen=True)
class DuckDbEngine:
    """DuckDB, reading the tables' Parquet files."""

    name: str


Engine = SparkEngine | DuckDbEngine


def _with_settings(engine: SparkEngine, name: str, settings: dict[str, str]) -> SparkEngine:
    return replace(engine, name=name, settings=engine.settings | settings)


_OFF_HEAP = {
    "spark.memory.offHeap.enabled": "true",
    "spark.memory.offHeap.size": f"{OFF_HEAP_GIB}g",
}

STOCK = SparkEngine("stock", MEMORY_GIB << 10)

_COMET = SparkEngine(
    "comet",
    (MEMORY_GIB - OFF_HEAP_GIB) << 10,
    _OFF_HEAP
    | {
        "spark.plugins": "org.apache.spark.CometPlugin",
        "spark.shuffle.manager": "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
        "spark.comet.scan.icebergNative.enabled": "true",
        "spark.comet.exec.forceShuffledHashJoin": "true",
        "spark.comet.write.iceberg.enabled": "true",
    },
    class_path=(layout.COMET_JAR,),
    required_plan_node="CometIcebergNativeScan",
)

_COMET_TUNING = {
    "spark.comet.batchSize": "16384",
    "spark.comet.scan.icebergNative.dataFileConcurrencyLimit": "4",
    "spark.comet.exec.join.dynamicFilter.enabled": "true",
    "spark.comet.exec.aggregate.skipPartial.enabled": "true",
    "spark.sql.shuffle.partitions": "16",
    "spark.shuffle.compress": "false",
    "spark.sql.autoBroadcastJoinThreshold": "64MB",
    "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold": "100MB",
    "spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold": "500MB",
}

_SERAC = SparkEngine(
    "serac",
    (MEMORY_GIB - OFF_HEAP_GIB) << 10,
    _OFF_HEAP
    | {
        "spark.plugins": "io.serac.spark.SeracPlugin",
        "spark.serac.strict": "true",
        "spark.serac.cache.enabled": "false",
    },
    jars=(layout.SERAC_JAR,),
)


def _in_small_containers(engine: SparkEngine) -> tuple[SparkEngine, SparkEngine]:
    """The engine with 1.5 GiB: a third of it off the heap, and all on the heap."""
    settings = {key: value for key, value in engine.settings.items() if key not in _OFF_HEAP}
    off_heap = settings | _OFF_HEAP | {"spark.memory.offHeap.size": "512m"}
    return (
        replace(engine, name=f"{engine.name}-offheap", heap_mib=1024, settings=off_heap),
        replace(engine, name=f"{engine.name}-heap", heap_mib=1536, settings=settings),
    )


_KNOWN: tuple[Engine, ...] = (
    STOCK,
    _COMET,
    _with_settings(_COMET, "comet-tuned", _COMET_TUNING),
    _SERAC,
    _with_settings(_SERAC, "serac-warm-cache", {"spark.serac.cache.enabled": "true"}),
    _with_settings(_SERAC, "serac-fileio", {"spark.serac.scan.directLocalRead": "false"}),
    *_in_small_containers(STOCK),
    *_in_small_containers(_SERAC),
    DuckDbEngine("duckdb"),
)


def parse_engines(text: str) -> list[Engine]:
    """Reads `ENGINE[:KEY=VALUE...],...`. Stock moves to the front, where the reference is."""
    names = dict.fromkeys(name.strip() for name in text.split(","))
    return sorted(map(_parse_engine, names), key=lambda engine: engine != STOCK)


def _parse_engine(name: str) -> Engine:
    base, *assignments = name.split(":")
    known = {engine.name: engine for engine in _KNOWN}
    if base not in known:
        raise BenchError(f"unknown engine '{base}'; choose from {', '.join(known)}")
    engine = known[base]
    if not assignments:
        return engine
    if not isinstance(engine, SparkEngine):
        raise BenchError(f"'{base}' takes no settings")
    settings = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not key or not equals:
            raise BenchError(f"'{assignment}' in '{name}' is not KEY=VALUE")
        settings[key] = value
    return _with_settings(engine, name, settings)
