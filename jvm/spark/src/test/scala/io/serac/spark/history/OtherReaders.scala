package io.serac.spark.history

import java.nio.file.Files

import scala.collection.mutable
import scala.jdk.CollectionConverters._

import com.fasterxml.jackson.databind.ObjectMapper
import org.junit.jupiter.api.Assertions.assertEquals

import io.serac.spark.support.TestSession

/** Has PyIceberg and DuckDB read twin tables, through tests/pyiceberg/compare_tables.py. */
private final class OtherReaders {
  private val twins = mutable.Buffer.empty[java.util.Map[String, AnyRef]]

  def add(stock: Commit, serac: Commit, condition: String): Unit = {
    def describe(commit: Commit) = Map[String, AnyRef](
      "metadata" -> commit.metadataFile,
      "files" -> commit.added.map(_.location).asJava).asJava
    twins += Map[String, AnyRef](
      "stock" -> describe(stock),
      "serac" -> describe(serac),
      "condition" -> condition).asJava
  }

  /** Starts Python once for all of them. */
  def compare(): Unit = {
    val list = TestSession.newFolder().resolve("twins.json")
    Files.writeString(list, new ObjectMapper().writeValueAsString(twins.asJava))
    val paths = Seq("build/pyiceberg/bin/python", "tests/pyiceberg/compare_tables.py")
    val command = (paths.map(TestSession.Root.resolve) :+ list).map(_.toString)
    val reader = new ProcessBuilder(command: _*).redirectErrorStream(true).start()
    val output = new String(reader.getInputStream.readAllBytes())
    assertEquals(0, reader.waitFor(), output)
  }
}
