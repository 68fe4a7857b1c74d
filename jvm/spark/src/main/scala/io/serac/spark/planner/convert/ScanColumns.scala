package io.serac.spark.planner.convert

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._

import io.serac.spark.source.{ScanColumn, TableScan}

/**
 * Finds the expressions over a scan that the scan can return as columns of its own: fields of
 * structs, so that conditions on them prune, and the functions that ask for the current file.
 */
private[planner] final class ScanColumns(output: Seq[Attribute], scan: TableScan) {
  private val columns = output.indices.map(ScanColumn.Field(_))
  private val stored =
    AttributeMap(output.zip(columns).filter(pair => scan.isStored(pair._2.column)))
  private val added = mutable.LinkedHashMap.empty[ScanColumn, Attribute]

  def rewrite[E <: Expression](expression: E): E = expression.transformDown {
    case field @ StructPath(column) => attribute(column, field)
    case name: InputFileName => attribute(ScanColumn.File, name)
    case start: InputFileBlockStart => attribute(ScanColumn.SplitStart, start)
    case length: InputFileBlockLength => attribute(ScanColumn.SplitLength, length)
  }.asInstanceOf[E]

  /** The scan's columns, once all of `uses` have been rewritten. */
  def result(uses: Seq[Expression]): Seq[(Attribute, ScanColumn)] = {
    val used = AttributeSet(uses)
    val opened = added.keySet.collect { case field: ScanColumn.Field => columns(field.column) }
      .toSet[ScanColumn]
    val all: Seq[(Attribute, ScanColumn)] = output.zip(columns) ++ added.toSeq.map(_.swap)
    all.filter { case (attribute, column) => used.contains(attribute) || !opened(column) }
  }

  private def attribute(column: ScanColumn, value: Expression): Attribute = {
    def fresh = AttributeReference(nameOf(value), value.dataType, value.nullable)()
    added.getOrElseUpdate(column, fresh)
  }

  private def nameOf(value: Expression): String = value match {
    case field: GetStructField => s"${nameOf(field.child)}.${field.childSchema(field.ordinal).name}"
    case column: Attribute => column.name
    case function => function.prettyName
  }

  private object StructPath {
    def unapply(expression: Expression): Option[ScanColumn.Field] = expression match {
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
