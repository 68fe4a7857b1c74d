package io.serac.spark.expressions

import scala.collection.compat._
import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.internal.SQLConf

import io.serac.proto.EvalMode
import io.serac.spark.Settings
import io.serac.spark.nodes.Draw

/** The one table of the expressions that are native. */
object Functions {
  private val families: Seq[(String, Family)] = Seq(
    "Conditions" -> LogicFunctions,
    "Numbers and casts" -> NumberFunctions,
    "Strings, JSON and hashes" -> TextFunctions,
    "Dates and times" -> TimeFunctions,
    "Structs, arrays and maps" -> NestedFunctions
  )

  private val rowsByKey: Map[String, FunctionRow] =
    families.flatMap(_._2.rows).map(row => row.key -> row).toMap

  /** The SQL names of the native functions and operators, under a heading for each family. */
  val namesByFamily: Seq[(String, Seq[String])] =
    families.map { case (title, family) => title -> family.rows.flatMap(_.sqlNames).distinct } :+
      ("Random values and row ids" -> Draw.functionNames)

  /** The native methods of Java among these, as "Owner.method", for the report. */
  def methods: Seq[String] = rowsByKey.keys.toSeq.map(_.split("[.$]").takeRight(2))
    .collect { case Array(owner, method) if method.head.isLower => s"$owner.$method" }.distinct

  /** What `spark.serac.disabledFunctions` can name of these. */
  def switches: Seq[String] = families.flatMap(_._2.rows).flatMap(_.switches) ++ Draw.functionNames

  /** False only if evaluating the expression raises no error on any row. */
  def canFail(e: Expression): Boolean = termCanFail(Operand(e))

  private[expressions] def termCanFail(term: Term): Boolean = terms(term, Set.empty).exists {
    case native: Native => native.mode == EvalMode.ANSI
    case _: Hosted | _: Deferred => true
    case _ => false
  }

  /** Why Spark must evaluate parts of the expression. Empty if the engine computes it all. */
  def hostReasons(e: Expression, conf: SQLConf): Seq[String] =
    terms(Operand(e), Settings.DisabledFunctions(conf)).collect { case Hosted(reason) => reason }
      .toList.distinct

  /** Why Spark must evaluate a part of one of a term's own lambdas, if it must. */
  private[expressions] def lambdaHostReason(term: Term): Option[String] = term match {
    case Lambda(_, body) => hostReasons(body, SQLConf.get).headOption
    case _ => parts(term).flatMap(lambdaHostReason).headOption
  }

  def isNative(e: Expression): Boolean = hostReasons(e, SQLConf.get).isEmpty

  /** Every term beneath one, found without recursion. */
  private def terms(root: Term, disabled: Set[String]): Iterator[Term] = {
    val pending = mutable.Stack[Term](root)
    Iterator.continually(pending).takeWhile(_.nonEmpty).map(_.pop()).tapEach {
      case Operand(_: Attribute | _: BoundReference | Constant()) =>
      case Operand(other) => pending.push(translate(other, disabled))
      case Lambda(_, body) => pending.push(Operand(body))
      case other => pending.pushAll(parts(other))
    }
  }

  private def parts(term: Term): Seq[Term] = term match {
    case native: Native => native.arguments
    case Deferred(native) => Seq(native)
    case _ => Nil
  }

  /** Translates one node. `disabled` holds SQL or class names in lower case. */
  private[expressions] def translate(e: Expression, disabled: Set[String]): Term =
    rowsByKey.get(FunctionRow.keyOf(e)) match {
      case None => Hosted(s"${SqlNames.describe(e)} is not supported")
      case Some(row) =>
        try {
          row.switches.find(disabled).foreach { name =>
            throw new Unsupported(s"the function $name is disabled")
          }
          val term = row.translate(e)
          checkTypes(term)
          term
        } catch {
          case declined: Unsupported => Hosted(declined.reason)
        }
    }

  private def checkTypes(term: Term): Unit = {
    term match {
      case Operand(operand) => Types.require(operand.dataType)
      case native: Native => Types.require(native.dataType)
      case Lambda(parameters, body) => (parameters :+ body.dataType).foreach(Types.require)
      case _ =>
    }
    parts(term).foreach(checkTypes)
  }
}
