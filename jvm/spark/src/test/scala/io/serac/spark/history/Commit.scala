package io.serac.spark.history

import scala.annotation.nowarn
import scala.jdk.CollectionConverters._

import org.apache.iceberg.{DataFile, HasTableOperations, MetadataColumns, Table, TableMetadata}
import org.apache.iceberg.spark.Spark3Util
import org.apache.spark.sql.SparkSession

/** What a write has made of a table that was as `before` describes it. */
@nowarn("cat=deprecation") // Iceberg 1.8 has no other way to list a snapshot's files.
private final class Commit(spark: SparkSession, val name: String, val before: TableMetadata) {

  /** Those of a snapshot's totals that depend on the writer, or on how tasks were cut. */
  private val Incidental = "size|files|manifests".r

  val table: Table = Spark3Util.loadIcebergTable(spark, name)
  val metadataFile: String = Commit.metadata(spark, name).metadataFileLocation

  /** A compaction that finds nothing to do commits nothing. */
  private val snapshot = Option(table.currentSnapshot)
    .filter(current => before.snapshot(current.snapshotId) == null)

  val added: Seq[DataFile] = snapshot.toSeq.flatMap(_.addedDataFiles(table.io).asScala)

  /** All that the manifests must agree on with another engine's. */
  def facts: Map[String, Any] = {
    val summary = snapshot.toSeq
      .flatMap(s => s.summary.asScala.toMap + ("operation" -> s.operation))
      .filterNot(entry => Incidental.findFirstIn(entry._1).isDefined)
    val removed =
      snapshot.toSeq.flatMap(_.removedDataFiles(table.io).asScala).map(_.location).sorted
    val schema =
      if (before.formatVersion < 3) table.schema
      else MetadataColumns.schemaWithRowLineage(table.schema)
    val metrics = added.groupBy(place).toSeq.flatMap { case (place, files) =>
      FileMetrics.of(schema, files).map { case (what, value) => s"$what in $place" -> value }
    }
    (summary ++ metrics).toMap[String, Any] + ("removed files" -> removed)
  }

  private def place(file: DataFile): String = {
    val partition = table.specs.get(file.specId).partitionToPath(file.partition)
    s"spec ${file.specId}, partition '$partition', sort order ${file.sortOrderId}"
  }
}

private object Commit {
  def metadata(spark: SparkSession, name: String): TableMetadata =
    Spark3Util.loadIcebergTable(spark, name).asInstanceOf[HasTableOperations].operations.refresh()
}
