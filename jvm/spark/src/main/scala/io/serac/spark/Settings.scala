package io.serac.spark

import java.util.Locale

import scala.collection.compat._
import scala.collection.mutable

import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Internals

/** Every setting. `make docs` writes the tables of docs/settings.md from these. */
object Settings {
  val Prefix: String = "spark.serac."

  val TestPrefix: String = s"${Prefix}test."

  private val defined = mutable.Buffer.empty[Setting[_]]

  private val general = new Section("general")
  val Enabled: Setting[Boolean] =
    general.flag("enabled", true, "`false` runs queries on stock Spark")
  val Explains: Setting[Boolean] =
    general(
      "mode",
      "native",
      "`explain` runs queries on stock Spark, and logs what would be native") { text =>
      require(
        Seq("native", "explain").exists(text.equalsIgnoreCase),
        "it must be native or explain")
      text.equalsIgnoreCase("explain")
    }
  val Strict: Setting[Boolean] =
    general.flag("strict", false, "Any fallback is a `FallbackException` that lists the reasons")
  val DisabledOperators: Setting[Set[String]] = general.names(
    "disabledOperators",
    "Operators to leave to Spark, by their names in either engine's EXPLAIN: `Sort,HashAggregate,Scan`")
  val DisabledFunctions: Setting[Set[String]] =
    general.names("disabledFunctions", "Functions to leave to Spark, by SQL name: `like,avg`")
  val Writes: Setting[Boolean] = general.switch(
    "write",
    "`false` leaves the files of every [write](writes.md) to Iceberg's or Spark's own writers. Its query stays native")
  val JvmInput: Setting[When] = general(
    "jvmInput",
    "auto",
    "Whether operators run natively on rows that the JVM made: those of other sources, and of " +
      "scans and operators that stay in Spark. `auto` converts where that is faster, `always` " +
      "converts all that the engine has, `never` only what has a native input"
  )(When.named)
  val PrefetchBytes: Setting[Long] = general.bytes(
    "scan.prefetch.maxBytes",
    "64m",
    "What each task may fetch through FileIO ahead of need; `0` reads on demand only")
  val BatchRows: Setting[Int] =
    general("batchRows", "4096", "Rows per batch, 1 to 65,536") { text =>
      require(text.toIntOption.exists((1 to 65536).contains), "a batch has 1 to 65,536 rows")
      text.toInt
    }
  val BroadcastBytes: Setting[Long] = general.bytes(
    "broadcast.maxBytes",
    "256m",
    "The largest side, measured after it has run, that every executor is given")

  private val speed = new Section("optimizations")
  val JoinReorder: Setting[Boolean] =
    speed.switch("joinReorder", "Join order from tables' statistics")
  val BuildFirst: Setting[Boolean] =
    speed.switch("buildFirst", "Holding a join's large side until the small one has run")
  val RuntimeFilters: Setting[Boolean] =
    speed.switch("runtimeFilter", "Filtering scans by a join's keys")
  val DirectLocalRead: Setting[Boolean] =
    speed.flag("scan.directLocalRead", true, "Reading local files without FileIO")
  val TaskSizing: Setting[Boolean] =
    speed.switch("taskSizing", "Task and partition counts from bytes; small sorts in one task")

  val ShortQueries: Setting[Boolean] = speed.switch(
    "shortQueries",
    "No job for a small table, one task for a small query, and a small last stage on the driver")

  // Tests turn these off to reach the other path. No user gains by it, so they are not in the manual.
  val LargeBroadcasts: Setting[Boolean] = forTests("broadcast.large")
  val SharedTables: Setting[Boolean] = forTests("broadcast.sharing")
  val DenseKeys: Setting[Boolean] = forTests("hashTable.denseKeys")
  val PackedKeys: Setting[Boolean] = forTests("hashTable.packedKeys")
  val Prefetch: Setting[Boolean] = forTests("hashTable.prefetch")
  val TablePartitioning: Setting[Boolean] = forTests("hashTable.partitioning")
  val PassThrough: Setting[Boolean] = forTests("aggregate.passThrough")
  val PagePruning: Setting[Boolean] = forTests("scan.pagePruning")
  val DictionaryPruning: Setting[Boolean] = forTests("scan.dictionaryPruning")
  val BloomFilterPruning: Setting[Boolean] = forTests("scan.bloomFilterPruning")
  val LateDecoding: Setting[Boolean] = forTests("scan.lateDecoding")
  val DirectShuffle: Setting[Boolean] = forTests("shuffle.direct")

  private val memory = new Section("memory")
  val Overcommit: Setting[Long] = memory.bytes(
    "memory.overdraft",
    "64m",
    "How far a task may pass its grant, beyond half of that grant, before it can next spill. " +
      "`0` allows nothing, so that tasks fail instead of spilling"
  )
  val SpillThreshold: Setting[Long] = memory.bytes(
    "memory.spillThreshold",
    "0",
    "An operator that holds this much spills, whatever the budget. `0` sets no limit")
  val Cache: Setting[Boolean] = memory.switch(
    "cache",
    "Each executor keeps the pages of Iceberg's files that it has read twice, decompressed")
  val CacheBytes: Setting[Option[Long]] = memory(
    "cache.maxBytes",
    "",
    "How large that cache may grow. By default, to a quarter of the executor's memory"
  )(text => Option.when(text.nonEmpty)(JavaUtils.byteStringAsBytes(text)))
  val Ballast: Setting[Boolean] = memory.switch(
    "memory.ballast",
    "Without off-heap memory, keeps the heap and the engine together within `-Xmx`. Turn it off " +
      "only if the container has room for both"
  )

  private val gpu = new Section("gpu")
  val Gpu: Setting[Boolean] =
    gpu.flag("gpu.enabled", false, "Runs partial aggregates over scans on the task's NVIDIA GPU")
  val GpuTasks: Setting[Int] =
    gpu.count("gpu.concurrentTasks", 8, "The most tasks on one device. Further ones use the CPU")
  val GpuMinRows: Setting[Int] = gpu.count(
    "gpu.minRows",
    250000,
    "A task whose first row group has fewer rows stays on the CPU")

  val LibraryFolder: Setting[String] = new Section("library")(
    "libraryFolder",
    "",
    "A folder to unpack the library in, ahead of [the usual ones](operations.md#failures). Read once, when the driver or an executor starts"
  )(identity)

  val all: Seq[Setting[_]] = defined.toList

  /** Whether the planner is to use the engine. */
  def isOn(conf: SQLConf): Boolean = Enabled(conf) && (!Explains(conf) || Trial.isRunning)

  def isStrict(conf: SQLConf): Boolean = Strict(conf) && !Explains(conf)

  /** Has Spark refuse a wrong value when it is set, as it does for its own settings. */
  def register(): Unit = all.foreach { setting =>
    Internals.registerSetting(setting.key, setting.default)(setting.parsed(_): Unit)
  }

  private def forTests(name: String): Setting[Boolean] =
    new Setting(s"$TestPrefix$name.enabled", "true", "tests", name, _.toBoolean)

  private final class Section(title: String) {
    def apply[T](name: String, default: String, meaning: String)(parse: String => T): Setting[T] = {
      val setting = new Setting(Prefix + name, default, title, meaning, parse)
      defined += setting
      setting
    }

    def flag(name: String, default: Boolean, meaning: String): Setting[Boolean] =
      apply(name, default.toString, meaning) { text =>
        require(text.toBooleanOption.isDefined, "it must be true or false")
        text.toBoolean
      }

    def switch(name: String, meaning: String): Setting[Boolean] =
      flag(s"$name.enabled", true, meaning)

    def count(name: String, default: Int, meaning: String): Setting[Int] =
      apply(name, default.toString, meaning) { text =>
        require(text.toIntOption.exists(_ >= 1), "it must be a whole number, at least 1")
        text.toInt
      }

    def bytes(name: String, default: String, meaning: String): Setting[Long] =
      apply(name, default, meaning)(JavaUtils.byteStringAsBytes)

    /** A comma-separated list, in lower case. */
    def names(name: String, meaning: String): Setting[Set[String]] =
      apply(
        name,
        "",
        meaning)(_.toLowerCase(Locale.ROOT).split(',').map(_.trim).filter(_.nonEmpty).toSet)
  }
}
