package io.serac.spark.support

import scala.util.control.NonFatal

import org.apache.spark.SparkThrowable
import org.apache.spark.sql.{Row, SparkSession}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.types.StructType

/** What running a query gave. */
sealed trait Outcome

final case class Answer(schema: StructType, rows: Seq[Row], ordered: Boolean, nodes: Seq[SparkPlan])
    extends Outcome {
  def nativeNodes: Seq[SparkPlan] = nodes.filter(_.nodeName.startsWith("Serac"))

  def named(name: String): Seq[SparkPlan] = nodes.filter(_.nodeName.startsWith(name))

  def planText: String = Plans.text(nodes)
}

final case class Failure(error: Throwable) extends Outcome {
  val causes: Seq[Throwable] = Iterator.iterate(error)(_.getCause).takeWhile(_ != null).toSeq

  /** The error condition nearest to the root cause. */
  def condition: Option[String] =
    causes.collect { case cause: SparkThrowable =>
      Option(TestVersion.condition(cause))
    }.flatten.lastOption

  def messages: String = causes.mkString("\ncaused by ")
}

object Outcome {
  def of(spark: SparkSession, sql: String, settings: Map[String, String]): Outcome =
    TestSession.withSettings(spark, settings) {
      try {
        val query = spark.sql(sql)
        val rows = query.collect().toSeq
        Answer(query.schema, rows, isOrdered(query.queryExecution.analyzed), Plans.nodes(query))
      } catch {
        case NonFatal(error) => Failure(error)
      }
    }

  private def isOrdered(plan: LogicalPlan): Boolean = plan match {
    case sort: Sort => sort.global
    case withCte: WithCTE => isOrdered(withCte.plan)
    case _: Project | _: GlobalLimit | _: LocalLimit | _: Offset => isOrdered(plan.children.head)
    case _ => false
  }
}
