package io.serac.spark.planner.estimate

import java.nio.ByteBuffer
import java.util.{List => JavaList, Map => JavaMap}

import scala.collection.compat._
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.iceberg.{BaseMetadataTable, DataFile, ManifestFile, ManifestFiles, Snapshot}
import org.apache.iceberg.{SnapshotSummary, Table}
import org.apache.iceberg.spark.source.SparkTable
import org.apache.iceberg.types.{Conversions, Types}
import org.apache.iceberg.types.Type.TypeID
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

/** Reads Iceberg's statistics for one query, each snapshot's manifests at most once. */
private[planner] final class TableStatistics {
  import TableStatistics._

  private val filesBySnapshot = mutable.Map.empty[(String, Long), Seq[DataFile]]

  /** The rows in the scanned snapshot, ignoring deletes. This reads no file. */
  def rows(relation: DataSourceV2Relation): Option[Double] =
    scanned(relation).flatMap { case (_, snapshot) => totalRows(snapshot) }

  def estimate(relation: DataSourceV2Relation): Option[Estimate] =
    for {
      (table, snapshot) <- scanned(relation)
      rows <- totalRows(snapshot)
    } yield {
      val files =
        if (rows <= TinyTableRows) Nil
        else
          filesBySnapshot.getOrElseUpdate((table.name, snapshot.snapshotId), read(table, snapshot))
      val counts = distinctCounts(table)
      val columns = for {
        attribute <- relation.output
        field <- Option(table.schema.asStruct.field(attribute.name))
      } yield attribute.exprId -> column(field, rows, files, counts.get(field.fieldId))
      Estimate.ofRows(rows).copy(columns = columns.toMap)
    }
}

private[planner] object TableStatistics {

  /** Bounds would say too little about a table this small to pay for reading its manifests. */
  private val TinyTableRows: Int = 1000

  /** Past either limit a table gets no bounds. A sample would miss the ends of a sorted column. */
  private val MaxManifests: Int = 16
  private val MaxFiles: Int = 2000

  private val IntegralTypes: Set[TypeID] = Set(TypeID.INTEGER, TypeID.LONG, TypeID.DATE)
  private val ContinuousTypes: Set[TypeID] =
    Set(TypeID.FLOAT, TypeID.DOUBLE, TypeID.DECIMAL, TypeID.TIMESTAMP)

  private val Selected = JavaList.of("record_count", "column_sizes", "lower_bounds", "upper_bounds")

  private def column(
      field: Types.NestedField,
      rows: Double,
      files: Seq[DataFile],
      counted: Option[Double]): ColumnEstimate = {
    val bytes = files.flatMap(file => Option(file.columnSizes))
      .flatMap(sizes => Option(sizes.get(field.fieldId))).map(_.doubleValue).sum
    ColumnEstimate.of(rows, boundsOf(field, files), bytes, counted)
  }

  /** From the latest Puffin file, by field id. Later appends only make them cautious. */
  private def distinctCounts(table: Table): Map[Int, Double] = (for {
    file <- table.statisticsFiles.asScala.lastOption.toSeq
    blob <- file.blobMetadata.asScala if blob.fields.size == 1
    count <- Option(blob.properties.get("ndv")).flatMap(_.toDoubleOption)
  } yield blob.fields.get(0).intValue -> math.max(count, 1)).toMap

  private def scanned(relation: DataSourceV2Relation): Option[(Table, Snapshot)] =
    relation.table match {
      case source: SparkTable if !source.table.isInstanceOf[BaseMetadataTable] =>
        Option(source.snapshotId)
          .flatMap(id => Option(source.table.snapshot(id)))
          .map(snapshot => (source.table, snapshot))
      case _ => None
    }

  private def totalRows(snapshot: Snapshot): Option[Double] =
    Option(snapshot.summary)
      .flatMap(summary => Option(summary.get(SnapshotSummary.TOTAL_RECORDS_PROP)))
      .flatMap(_.toDoubleOption)

  /** A manifest that cannot be read is the scan's to report, if the scan needs it. */
  private def read(table: Table, snapshot: Snapshot): Seq[DataFile] = Try {
    val manifests = snapshot.dataManifests(table.io).asScala.toSeq
    if (manifests.size > MaxManifests || manifests.map(fileCount).sum > MaxFiles) Nil
    else {
      manifests.flatMap { manifest =>
        Using.resource(ManifestFiles.read(manifest, table.io, table.specs)) { reader =>
          reader.select(Selected).asScala.toList
        }
      }
    }
  }.getOrElse(Nil)

  private def fileCount(manifest: ManifestFile): Long =
    Seq(manifest.addedFilesCount, manifest.existingFilesCount, manifest.deletedFilesCount)
      .map(count => if (count == null) MaxFiles.toLong else count.longValue)
      .sum

  private def boundsOf(field: Types.NestedField, files: Seq[DataFile]): Option[Bounds] = {
    val kind = field.`type`.typeId
    def values(side: DataFile => JavaMap[Integer, ByteBuffer]): Seq[Double] =
      files
        .flatMap(file => Option(side(file)).flatMap(bounds => Option(bounds.get(field.fieldId))))
        .flatMap(bytes => Try(Conversions.fromByteBuffer[Number](field.`type`, bytes)).toOption)
        .map(_.doubleValue)
    if (!IntegralTypes(kind) && !ContinuousTypes(kind)) None
    else {
      for {
        low <- values(_.lowerBounds).minOption
        high <- values(_.upperBounds).maxOption
        if low <= high && java.lang.Double.isFinite(high - low)
      } yield Bounds(low, high, IntegralTypes(kind))
    }
  }
}
