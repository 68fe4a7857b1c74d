package io.serac.spark.source

/** Something that a scan can return as a column. */
sealed trait ScanColumn

object ScanColumn {

  /** One of the scan's columns, or what a path of positions in its structs leads to. */
  final case class Field(column: Int, path: Seq[Int] = Nil) extends ScanColumn

  case object File extends ScanColumn
  case object SplitStart extends ScanColumn
  case object SplitLength extends ScanColumn
}
