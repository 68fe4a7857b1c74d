package io.serac.spark.write

import java.nio.ByteBuffer
import java.util.HexFormat

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.iceberg.{
  ContentFile, DeleteFile, FileFormat, ManifestFiles, MetadataColumns, Table
}
import org.apache.iceberg.io.IOUtil
import org.apache.iceberg.puffin.Puffin
import org.apache.iceberg.types.Types
import org.apache.iceberg.util.ByteBuffers
import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.hadoop.util.HadoopInputFile
import org.junit.jupiter.api.Assertions.assertEquals

/**
 * Describes a table's manifest entries in terms that do not depend on its files' names or sizes,
 * and checks that the sizes and offsets are true.
 */
private final class Entries(table: Table, hadoop: Configuration) {
  private val PathId = MetadataColumns.DELETE_FILE_PATH.fieldId
  private val tasks = Using.resource(table.newScan.includeColumnStats.planFiles)(_.asScala.toVector)

  /** A data file is known by its partition and its first column's bounds. */
  private val names = tasks.map(_.file).map { file =>
    file.location -> s"${partition(file)} from ${hex(file.lowerBounds.get(1))}"
  }.toMap

  def dataFiles: Seq[String] = tasks.map(task => describe(task.file)).sorted

  /** From the manifests, since a scan drops some statistics of deletes. */
  def deleteFiles: Seq[String] =
    table.currentSnapshot.deleteManifests(table.io).asScala.toSeq.flatMap { manifest =>
      Using.resource(
        ManifestFiles.readDeleteManifest(manifest, table.io, table.specs)
      )(_.asScala.map(file => describe(file.copy)).toVector)
    }.sorted

  private def hex(bytes: ByteBuffer) =
    Option(bytes).fold("none")(bytes => HexFormat.of.formatHex(ByteBuffers.toByteArray(bytes)))

  private def partition(file: ContentFile[_]) =
    s"spec ${file.specId} ${table.specs.get(file.specId).partitionToPath(file.partition)}"

  private def sorted[T](map: java.util.Map[Integer, T]): Seq[(Int, T)] =
    Option(map).toSeq.flatMap(_.asScala).map { case (id, value) => id.toInt -> value }.sortBy(_._1)

  private def bounds(map: java.util.Map[Integer, ByteBuffer]) = sorted(map).collect {
    case (PathId, path) => PathId -> names(new String(ByteBuffers.toByteArray(path), "UTF-8"))
    case (id, bound) if !isUuid(id) && !isRepaired(bound) => id -> hex(bound)
  }

  /** Stock's bound of malformed text may exclude the value itself, and Serac then gives none. */
  private def isRepaired(bound: ByteBuffer) = hex(bound).contains("efbfbd")

  /** Serac gives those no bounds. */
  private def isUuid(id: Int) = table.schema.findType(id) == Types.UUIDType.get

  private def describe(file: ContentFile[_]): String = {
    assertEquals(table.io.newInputFile(file.location).getLength, file.fileSizeInBytes)
    val name =
      file.location.stripPrefix(table.location).replaceAll("""\d{5}-\d+-[-\w]+-\d{5}""", "")
    val contents = file match {
      case vector: DeleteFile if vector.format == FileFormat.PUFFIN => blob(vector)
      case _ => footer(file)
    }
    s"""$name of ${partition(file)}: ${file.recordCount} rows, order ${file.sortOrderId}
       |sized ${sorted(file.columnSizes).map(_._1)}
       |values ${sorted(file.valueCounts)}
       |nulls ${sorted(file.nullValueCounts)}
       |NaNs ${sorted(file.nanValueCounts)}
       |lower ${bounds(file.lowerBounds)}
       |upper ${bounds(file.upperBounds)}
       |$contents""".stripMargin
  }

  private def footer(file: ContentFile[_]): String = {
    val input = HadoopInputFile.fromPath(new Path(file.location), hadoop)
    val footer = Using.resource(ParquetFileReader.open(input))(_.getFooter)
    val groups = footer.getBlocks.asScala.toSeq
    assertEquals(groups.map(_.getStartingPos), file.splitOffsets.asScala.map(_.toLong))
    val chunks = groups.flatMap(_.getColumns.asScala)
    for ((id, size) <- sorted(file.columnSizes)) {
      val own = chunks.filter { chunk =>
        val leaf = footer.getFileMetaData.getSchema.getType(chunk.getPath.toArray: _*)
        Option(leaf.getId).exists(_.intValue == id)
      }
      assertEquals(own.map(_.getTotalSize).sum, size.toLong)
    }
    val metadata = footer.getFileMetaData
    val filtered = chunks.filter(_.getBloomFilterOffset > 0).map(_.getPath).distinct
    s"""${chunks.map(_.getCodec).distinct}, Bloom filters of $filtered
       |${metadata.getKeyValueMetaData.asScala.toSeq.sorted}
       |${metadata.getSchema}""".stripMargin
  }

  private def blob(vector: DeleteFile): String = {
    val input = table.io.newInputFile(vector.location)
    val listed = Using.resource(Puffin.read(input).build())(_.fileMetadata.blobs.asScala)
      .find(_.offset == vector.contentOffset.toLong).get
    assertEquals(vector.contentSizeInBytes.toLong, listed.length)
    assertEquals(vector.referencedDataFile, listed.properties.get("referenced-data-file"))
    val bytes = new Array[Byte](listed.length.toInt)
    IOUtil.readFully(input, listed.offset, bytes, 0, bytes.length)
    s"""${listed.`type`} of ${listed.inputFields} for ${names(vector.referencedDataFile)}
       |${listed.properties.get("cardinality")}: ${HexFormat.of.formatHex(bytes)}""".stripMargin
  }
}
