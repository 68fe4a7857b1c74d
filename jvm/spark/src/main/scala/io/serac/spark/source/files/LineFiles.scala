package io.serac.spark.source.files

import scala.collection.compat._
import scala.jdk.CollectionConverters._

import com.google.protobuf.ByteString
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.hadoop.io.compress._
import org.apache.spark.sql.execution.FileSourceScanExec

import io.serac.proto
import io.serac.proto.LineFiles.Compression
import io.serac.spark.expressions.Unsupported

/** What the formats of text have in common: lines, compression, and records that Spark parses. */
private[files] abstract class LineFiles extends NativeFormat {

  /** Starts the message, with the separator and the parser. Throws [[Unsupported]]. */
  protected def parser(node: FileSourceScanExec): proto.LineFiles.Builder

  /** Adds what is known only when the scan runs, such as Spark's own parser. */
  protected def complete(reading: Reading, message: proto.LineFiles.Builder): Unit

  override def counters: Map[String, String] =
    Map(FileScan.SparkRecords -> "records parsed by Spark")

  override def whyNot(node: FileSourceScanExec): Option[String] =
    try {
      parser(node)
      val files = FileEstimates.knownFiles(node.relation).getOrElse(Nil)
      Option.when(files.exists(_.getPath.getName.endsWith(".bz2")))("files have bzip2 compression")
    } catch {
      case declined: Unsupported => Some(declined.reason)
    }

  override def describe(reading: Reading, message: proto.Scan.Builder): Unit = {
    val lines = parser(reading.node)
      .setFieldCount(reading.node.requiredSchema.size)
      .addAllSuffixes(LineFiles.suffixes(reading.hadoop).asJava)
    complete(reading, lines)
    message.setLines(lines): Unit
  }
}

private[files] object LineFiles {

  /** Hadoop skips longer lines. */
  private val LongestLine = "mapreduce.input.linerecordreader.line.maxlength"

  /** Only some versions of Spark take these for compressed. */
  private val Doubtful = Seq(".gzip", ".zstd")

  private val Compressions = Map[Class[_], Compression](
    classOf[GzipCodec] -> Compression.GZIP,
    classOf[DefaultCodec] -> Compression.ZLIB,
    classOf[DeflateCodec] -> Compression.ZLIB,
    classOf[ZStandardCodec] -> Compression.ZSTD,
    classOf[SnappyCodec] -> Compression.SNAPPY_BLOCKS,
    classOf[Lz4Codec] -> Compression.LZ4_BLOCKS
  )

  def separated(separator: Option[Array[Byte]]): proto.LineFiles.Builder = {
    val message = proto.LineFiles.newBuilder()
    separator.fold(message)(bytes => message.setSeparator(ByteString.copyFrom(bytes)))
  }

  /** Spark reads the files whose compression is `OTHER`. Every name ends with the empty suffix. */
  private def suffixes(hadoop: Configuration): Seq[proto.LineFiles.Suffix] = {
    val factory = new CompressionCodecFactory(hadoop)
    val known = CompressionCodecFactory.getCodecClasses(hadoop).asScala.toSeq
      .map(codec => factory.getCodecByClassName(codec.getCanonicalName).getDefaultExtension)
    val all = if (hadoop.get(LongestLine) == null) (known ++ Doubtful).distinct else Seq("")
    all.sortBy(-_.length).map { suffix =>
      val codec = Option(factory.getCodec(new Path(s"file$suffix")))
      proto.LineFiles.Suffix.newBuilder()
        .setText(suffix)
        .setCompression(
          codec.flatMap(c => Compressions.get(c.getClass)).getOrElse(Compression.OTHER))
        .build()
    }
  }
}
