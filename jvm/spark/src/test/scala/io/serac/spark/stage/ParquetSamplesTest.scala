package io.serac.spark.stage

import java.io.{ByteArrayInputStream, ByteArrayOutputStream, File}
import java.lang.reflect.Proxy
import java.nio.ByteBuffer
import java.nio.ByteOrder.LITTLE_ENDIAN
import java.nio.file.Files

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.hadoop.conf.Configuration
import org.apache.parquet.HadoopReadOptions
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter
import org.apache.parquet.format.{CompressionCodec, Util}
import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.io.{ColumnIOFactory, LocalInputFile}
import org.junit.jupiter.api.Assertions._
import org.junit.jupiter.api.{DynamicTest, TestFactory}
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable

import io.serac.core.{EngineException, Host, NativeObject, NativeTask}
import io.serac.proto
import io.serac.spark.support.TestSession

/** The engine reads every value of other writers' files as parquet-java does. */
@EnabledIfEnvironmentVariable(named = "SERAC_PARQUET_SAMPLES", matches = ".+")
class ParquetSamplesTest {
  private val options =
    HadoopReadOptions.builder(new Configuration(false)).usePageChecksumVerification

  @TestFactory def samples(): java.util.List[DynamicTest] = {
    val files = new File(sys.env("SERAC_PARQUET_SAMPLES")).listFiles.toSeq.sorted
      .filter(_.getName.endsWith(".parquet"))
    assertFalse(files.isEmpty, "the folder has no Parquet files")
    files.map(file => DynamicTest.dynamicTest(file.getName, () => check(file))).asJava
  }

  private def check(file: File): Unit =
    if (file.getName.contains("corrupt-checksum")) {
      assertTrue(Try(expected(file)).isFailure)
      val columns = Using.resource(open(file))(columnsOf)
      val message = assertThrows(classOf[EngineException], () => actual(file, columns)).getMessage
      assertTrue(message.contains(file.getName) && message.contains("fails its checksum"), message)
    } else {
      val (columns, wanted) = Try(expected(file)).getOrElse(expected(relabelled(file)))
      val found = actual(file, columns)
      assertEquals(wanted.size, found.size)
      wanted.indices.foreach(row => assertEquals(wanted(row), found(row), s"row $row"))
    }

  /**
   * A copy with the same pages, for a file that parquet-java refuses. It reads bare LZ4 blocks only
   * under the newer codec's name, and fails on a logical type that it does not know.
   */
  private def relabelled(file: File): File = {
    val bytes = Files.readAllBytes(file.toPath)
    val size = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getInt(bytes.length - 8)
    val start = bytes.length - 8 - size
    val footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, size))
    for (element <- footer.getSchema.asScala if Option(element.getLogicalType).exists(!_.isSet)) {
      element.unsetLogicalType()
    }
    val chunks = footer.getRow_groups.asScala.flatMap(_.getColumns.asScala).map(_.getMeta_data)
    chunks.filter(_.getCodec == CompressionCodec.LZ4).foreach(_.setCodec(CompressionCodec.LZ4_RAW))
    val copy = new ByteArrayOutputStream
    copy.write(bytes, 0, start)
    Util.writeFileMetaData(footer, copy)
    copy.write(ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putInt(copy.size - start).array)
    copy.write(bytes.takeRight(4))
    Files.write(TestSession.newFolder().resolve(file.getName), copy.toByteArray).toFile
  }

  private def open(file: File): ParquetFileReader =
    ParquetFileReader.open(new LocalInputFile(file.toPath), options.build)

  private def columnsOf(reader: ParquetFileReader): Seq[SampleColumn] =
    reader.getFileMetaData.getSchema.getFields.asScala.toSeq.map(SampleColumn.of)

  private def expected(file: File): (Seq[SampleColumn], Vector[Seq[Any]]) =
    Using.resource(open(file)) { reader =>
      val columns = columnsOf(reader)
      val schema = reader.getFileMetaData.getSchema
      val groups = reader.getRowGroups.asScala.zipWithIndex.filter(_._1.getRowCount > 0)
      columns -> groups.toVector.flatMap { case (group, index) =>
        val records = new ColumnIOFactory().getColumnIO(schema)
          .getRecordReader(reader.readRowGroup(index), new GroupRecordConverter(schema))
        Vector.fill(group.getRowCount.toInt)(records.read()).map(row => columns.map(_.read(row)))
      }
    }

  private def actual(file: File, columns: Seq[SampleColumn]): Vector[Seq[Any]] = {
    val scan = proto.Scan.newBuilder.setInput(0)
      .setParquet(proto.ParquetFiles.newBuilder)
      .setIceberg(proto.IcebergTable.newBuilder.setHasNameMapping(true))
    columns.indices.foreach(i => scan.addColumns(columns(i).message).addOutput(i))
    val plan = proto.Plan.newBuilder.setRoot(proto.Node.newBuilder.setScan(scan)).setBatchRows(1000)
    val split = proto.FileTask.newBuilder
      .setLocation(file.getPath).setLocalPath(file.getPath).setStart(0).setLength(file.length)
    val types = columns.map(_.dataType)
    Using.resource(NativeObject.parsePlan(plan.build.toByteArray)) { parsed =>
      val host = serving(Iterator(split.build.toByteArray))
      Using.resource(new NativeTask(parsed, host, java.util.List.of())) { task =>
        Iterator.continually(task.nextBatch()).takeWhile(_ != 0L)
          .flatMap(ArrowColumn.batch(_, types.toArray).rowIterator.asScala)
          .map(row => types.indices.map(i => SampleColumn.valueAt(row, i, types(i))))
          .toVector
      }
    }
  }

  /** A host that grants all memory, and serves nothing but these chunks. */
  private def serving(chunks: Iterator[Array[Byte]]): Host =
    Proxy.newProxyInstance(
      getClass.getClassLoader,
      Array(classOf[Host]),
      (_, method, arguments) =>
        method.getName match {
          case "reserve" => arguments(0)
          case "nextChunk" => chunks.nextOption().orNull
          case _ => null
        }
    ).asInstanceOf[Host]
}
