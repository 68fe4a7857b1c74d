package io.serac.spark.expressions

import scala.collection.concurrent.TrieMap
import scala.util.Try

import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.InvokeLike
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.trees.TreePattern.RUNTIME_REPLACEABLE

import io.serac.spark.nodes.AnyOrder

/** Names an expression as its user wrote it, for the reason of a fallback. */
private[spark] object SqlNames {
  private lazy val byClass: Map[String, String] =
    FunctionRegistry.expressions.toSeq.sortBy(_._1).map { case (name, (info, _)) =>
      info.getClassName -> name
    }.toMap

  /** The optimizer turns many functions into calls of Java methods, which have no SQL name. */
  private val byMethod = TrieMap.empty[String, String]

  /** Notes which methods the functions of an analyzed plan will become. */
  def learn(plan: LogicalPlan): Unit = if (plan.containsPattern(RUNTIME_REPLACEABLE)) {
    plan.foreach(_.expressions.foreach(learn))
  }

  /** Inner functions come last, since one may be the whole replacement of another. */
  private def learn(e: Expression): Unit = if (e.containsPattern(RUNTIME_REPLACEABLE)) {
    if (e.isInstanceOf[RuntimeReplaceable]) Try(learn(e, e)): Unit
    e.children.foreach(learn)
  }

  private def learn(function: Expression, replacement: Expression): Unit = replacement match {
    case nested: RuntimeReplaceable => learn(function, nested.replacement)
    case _: InvokeLike => byMethod(FunctionRow.keyOf(replacement)) = function.prettyName
    case _ =>
  }

  /** As "the function soundex". */
  private[expressions] def describe(e: Expression): String = e match {
    case AnyOrder(function) => describe(function)
    case udf: UserDefinedExpression => s"the function ${udf.name}"
    case call: InvokeLike =>
      byMethod.get(FunctionRow.keyOf(call)).fold("a call of Java code")(name =>
        s"the function $name")
    case _: NonSQLExpression => "a conversion to or from Java objects"
    case _ =>
      val isRegistered = FunctionRegistry.expressions.contains(e.prettyName)
      val name =
        if (isRegistered) e.prettyName else byClass.getOrElse(e.getClass.getName, e.prettyName)
      s"the function $name"
  }
}
