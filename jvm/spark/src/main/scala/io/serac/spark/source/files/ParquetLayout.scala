package io.serac.spark.source.files

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import org.apache.hadoop.conf.Configuration
import org.apache.parquet.schema.{Type => Stored}
import org.apache.spark.sql.catalyst.util.RebaseDateTime
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Version
import org.apache.spark.sql.types._

import io.serac.proto.{FileLayout, LayoutColumn}
import io.serac.spark.expressions.{Types, Unsupported}

/**
 * Describes to the engine the files that Spark's own Parquet writer would make, whose schema and
 * footer entries it takes from that writer.
 *
 * @param job
 *   the settings of a job that Spark's file format has prepared
 */
final class ParquetLayout(job: Configuration, conf: SQLConf) {
  import ParquetLayout._

  /** Throws [[Unsupported]]. */
  def of(schema: StructType): FileLayout = {
    refuse(conf.writeLegacyParquetFormat, s"${SQLConf.PARQUET_WRITE_LEGACY_FORMAT.key} is on")
    job.getPropsWithPrefix(Prefix).keySet.asScala.find(key => !Known.exists(key.startsWith))
      .foreach(key => throw new Unsupported(s"the setting $Prefix$key is not supported"))
    val context = new ParquetWriteSupport().init(job)
    val codec = job.get(s"${Prefix}compression")
    val layout = FileLayout.newBuilder()
      .setName(context.getSchema.getName)
      .addAllColumns(columns(schema.map(_.dataType), context.getSchema, "").asJava)
      .setCodec(FileLayout.Codec.values.find(_.name.equalsIgnoreCase(codec))
        .getOrElse(throw new Unsupported(s"the codec $codec is not supported")))
      .setPagesV2(setting("writer.version").exists(Set("v2", "PARQUET_2_0")))
      .setPageBytes(size("page.size", 1 << 20))
      .setPageRows(size("page.row.count.limit", 20000))
      .setDictionaryBytes(size("dictionary.page.size", 1 << 20))
      .setRowGroupBytes(size("block.size", 128 << 20))
      .setBloomMaxBytes(size("bloom.filter.max.bytes", 1 << 20))
    if (layout.getCodec == FileLayout.Codec.ZSTD) {
      setting("compression.codec.zstd.level").foreach(level => layout.setLevel(level.toInt))
    }
    context.getExtraMetaData.forEach { (key, value) =>
      layout.addProperties(FileLayout.Property.newBuilder().setKey(key).setValue(value)): Unit
    }
    layout.build()
  }

  private def setting(name: String): Option[String] = Option(job.getTrimmed(Prefix + name))

  private def size(name: String, default: Int): Int =
    job.getLong(Prefix + name, default.toLong).min(Int.MaxValue).max(0).toInt

  private def columns(types: Seq[DataType], group: Stored, path: String): Seq[LayoutColumn] =
    types.lazyZip(group.asGroupType.getFields.asScala.toSeq)
      .map((t, stored) => column(t, stored, path + stored.getName))

  private def column(t: DataType, stored: Stored, path: String): LayoutColumn = {
    refuse(t == NullType || t == Version.Variant, s"the type ${t.simpleString} is not supported")
    refuse(stored.getName.contains('\u0000'), "a column's name has a NUL character")
    val isSmall = t == ByteType || t == ShortType
    val column = LayoutColumn.newBuilder()
      .setName(stored.getName)
      .setRequired(stored.isRepetition(Stored.Repetition.REQUIRED))
      .setType(Types.toProto(if (isSmall) IntegerType else t).toBuilder.clearChildren())
    Option(stored.getId).foreach(id => column.setFieldId(id.intValue))
    def repeated(types: DataType*) = {
      val entry = stored.asGroupType.getType(0)
      columns(types, entry, s"$path.${entry.getName}.").asJava
    }
    t match {
      case struct: StructType =>
        column.addAllChildren(columns(struct.map(_.dataType), stored, s"$path.").asJava)
      case ArrayType(element, _) => column.addAllChildren(repeated(element))
      case MapType(key, value, _) => column.addAllChildren(repeated(key, value))
      case _ =>
        if (isSmall) column.setForm(LayoutColumn.Form.SMALL_INTEGER)
        setTimes(column, t)
        setEncodings(column, path)
    }
    column.build()
  }

  private def setTimes(column: LayoutColumn.Builder, t: DataType): Unit = {
    if (t == TimestampType) column.setForm(Timestamps(conf.parquetOutputTimestampType.toString))
    val calendar =
      if (column.getForm == LayoutColumn.Form.INT96) SQLConf.PARQUET_INT96_REBASE_MODE_IN_WRITE
      else SQLConf.PARQUET_REBASE_MODE_IN_WRITE
    val mode = conf.getConf(calendar).toString
    if (t == DateType || t == TimestampType) {
      refuse(mode == "LEGACY", s"${calendar.key} is LEGACY")
      if (mode == "EXCEPTION") {
        column.setEarliest(
          if (t == DateType) RebaseDateTime.lastSwitchGregorianDay.toLong
          else RebaseDateTime.lastSwitchGregorianTs)
      }
    }
  }

  private def setEncodings(column: LayoutColumn.Builder, path: String): Unit = {
    def own(name: String) = setting(s"$name#$path")
    def isOn(name: String, default: Boolean) = own(name).orElse(setting(name))
      .fold(default)(_.toBoolean)
    val distinct = own("bloom.filter.expected.ndv").map(_.toLong)
    distinct.foreach(column.setBloomNdv)
    own("bloom.filter.fpp").foreach(rate => column.setBloomFpp(rate.toDouble))
    column
      .setNoDictionary(!isOn("enable.dictionary", true))
      .setBloomFilter(isOn("bloom.filter.enabled", distinct.isDefined)): Unit
  }
}

private object ParquetLayout {
  private val Prefix = "parquet."

  /** The beginnings of parquet-java's settings that are honoured, or that no file depends on. */
  private val Known = Seq(
    "block.size",
    "bloom.filter.enabled",
    "bloom.filter.expected.ndv",
    "bloom.filter.fpp",
    "bloom.filter.max.bytes",
    "compression",
    "dictionary.page.size",
    "enable.dictionary",
    "enable.summary-metadata",
    "filter.",
    "hadoop.vectored.io.",
    "memory.",
    "page.row.count.limit",
    "page.size",
    "page.verify-checksum.",
    "read.",
    "summary.metadata.level",
    "write.support.class",
    "writer.version"
  )

  private val Timestamps = Map(
    "INT96" -> LayoutColumn.Form.INT96,
    "TIMESTAMP_MILLIS" -> LayoutColumn.Form.MILLISECONDS,
    "TIMESTAMP_MICROS" -> LayoutColumn.Form.USUAL)

  private def refuse(condition: Boolean, reason: => String): Unit =
    if (condition) throw new Unsupported(reason)
}
