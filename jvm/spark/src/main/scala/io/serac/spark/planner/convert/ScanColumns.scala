package io.serac.spark.planner.convert

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._

import io.serac.spark.source.ScanColumn

/**
 * Finds the expressions over a scan that the scan can return as columns of its own: fields of
 * structs, so that conditions on them prune, and the functions that ask for the current file.
 */
private[planner] final class ScanColumns(output: Seq[Attribute], columns: Seq[ScanColumn]) {
  private val stored = AttributeMap(output.zip(columns).filter(_._2.isStored))
  private val added = mutable.LinkedHashMap.empty[ScanColumn, Attribute]

  def rewrite[E <: Expression](expression: E): E = expression.transformDown {
    case field @ StructPath(column) => attribute(column, field)
    case name: InputFileName => attribute(ScanColumn.file, name)
    case start: InputFileBlockStart => attribute(ScanColumn.splitStart, start)
    case length: InputFileBlockLength => attribute(ScanColumn.splitLength, length)
  }.asInstanceOf[E]

  /** The scan's columns, once all of `uses` have been rewritten. */
  def result(uses: Seq[Expression]): Seq[(Attribute, ScanColumn)] = {
    val used = AttributeSet(uses)
    val opened = added.keySet.filter(_.path.nonEmpty).map(_.field)
    val all = output.zip(columns) ++ added.toSeq.map(_.swap)
    all.distinct.filter { case (attribute, column) =>
      used.contains(attribute) || !opened(column.field)
    }
  }

  private def attribute(column: ScanColumn, value: Expression): Attribute = {
    def fresh = AttributeReference(nameOf(value), value.dataType, value.nullable)()
    added.getOrElseUpdate(column, output.lift(columns.indexOf(column)).getOrElse(fresh))
  }

  private def nameOf(value: Expression): String = value match {
    case field: GetStructField => s"${nameOf(field.child)}.${field.childSchema(field.ordinal).name}"
    case column: Attribute => column.name
    case function => function.prettyName
  }

  private object StructPath {
    def unapply(expression: Expression): Option[ScanColumn] = expression match {
      case GetStructField(struct, ordinal, _) =>
        val parent = struct match {
          case column: Attribute => stored.get(column)
          case _ => unapply(struct)
        }
        parent.map(column => column.copy(path = column.path :+ ordinal))
      case _ => None
    }
  }
}
