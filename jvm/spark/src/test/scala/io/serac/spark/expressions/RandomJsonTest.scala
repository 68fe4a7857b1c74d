package io.serac.spark.expressions

import scala.util.Random

import org.apache.spark.sql.catalyst.expressions.{CreateArray, Literal}
import org.apache.spark.sql.types.StringType
import org.apache.spark.unsafe.types.UTF8String
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

import io.serac.spark.support.{OlderHost, TestSession}

/** The JSON functions on seeded random documents. `serac.rounds` asks for more. */
class RandomJsonTest {
  private val rounds = Integer.getInteger("serac.rounds", 200).toInt / 5
  private val random = new RandomJson(new Random(rounds))
  private lazy val spark = TestSession.fresh()

  @Test
  def documentsAreReadAsSparkReadsThem(): Unit = {
    val faults = Seq.fill(rounds)(random.nested(3)).flatMap { root =>
      val texts = Vector.fill(120)(UTF8String.fromString(random.damaged(root.draw())))
      val columns = Columns(spark, Map("text" -> Column(StringType, texts)))
      val schema = root.name.replaceFirst("^STRUCT<", "STRUCT<_corrupt_record: STRING,")
      val variants =
        if (OlderHost.hasOlderSpark) Nil
        else Seq("try_parse_json(text)", "variant_get(try_parse_json(text), '$.a')")
      val trials =
        (s"from_json(text, '$schema')" +: s"to_json(from_json(text, '$schema'))" +:
          variants).map(columns.trial(_))
      val tuple = JsonTupleRow(trials.head.input ++ Seq("a", "z", "a").map(Literal(_)))
      (trials :+ trials.head.copy(expression = CreateArray(tuple.fields))).flatMap { trial =>
        assertTrue(Functions.isNative(trial.expression), s"${trial.expression}")
        TrialCheck.differences(trial).map(fault => s"${trial.expression.prettyName} $schema $fault")
      }
    }
    assertEquals("", faults.sortBy(_.length).take(10).mkString("\n"))
  }
}
