package io.serac.spark.sql

import scala.jdk.CollectionConverters._

import org.junit.jupiter.api.{DynamicTest, TestFactory}
import org.opentest4j.MultipleFailuresError

class EvenSqlFilesTest extends SqlFilesTest(half = 0)
class OddSqlFilesTest extends SqlFilesTest(half = 1)

/** Runs every other file, as the test JVMs share out whole classes. */
abstract class SqlFilesTest(half: Int) {
  @TestFactory
  def files(): java.util.List[DynamicTest] = {
    val filter = sys.props.get("serac.sql").orElse(sys.env.get("SERAC_SQL")).getOrElse("")
    SqlFile.matching(filter.split(',').toSeq).drop(half).grouped(2).map(_.head).toSeq
      .map(file => DynamicTest.dynamicTest(file.name, () => run(file)))
      .asJava
  }

  private def run(file: SqlFile): Unit = {
    val errors = SqlRunner.run(file)
    if (errors.nonEmpty) {
      val failure = new MultipleFailuresError(file.name, errors.asJava)
      errors.foreach(failure.addSuppressed)
      throw failure
    }
  }
}
