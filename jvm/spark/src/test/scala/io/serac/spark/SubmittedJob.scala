package io.serac.spark

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.{Answer, Failure, Outcome}

/**
 * The application that [[SubmitTest]] submits. It runs each argument and prints what came of it.
 */
object SubmittedJob {
  def main(queries: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    queries.map(Outcome.of(spark, _, Map.empty)).foreach {
      case answer: Answer =>
        println(
          s"@ ${answer.rows.mkString} from ${answer.nativeNodes.map(_.nodeName).mkString(" ")}")
      case failure: Failure => println(s"@ failed: ${failure.messages.replace('\n', ' ')}")
    }
    spark.stop()
  }
}
