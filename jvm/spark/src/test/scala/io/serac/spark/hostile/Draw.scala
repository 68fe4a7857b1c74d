package io.serac.spark.hostile

import scala.util.Random

import io.serac.spark.hostile.Kind._

/** The random choices of one query: columns' names, scans, values and conditions. */
final class Draw(random: Random, tables: Seq[Table], tinyFiles: Table) {
  private val numbers = Iterator.from(1)

  def pick[T](items: T*): T = items(random.nextInt(items.size))
  def oneIn(count: Int): Boolean = random.nextInt(count) == 0
  def shuffled[T](items: Seq[T]): Seq[T] = random.shuffle(items)
  def name(): String = s"v${numbers.next()}"
  def direction(): String = pick("", "DESC", "NULLS LAST")

  /** A few columns of a table, the first of them of the `wanted` kind. */
  def scan(wanted: Option[Kind]): Relation = {
    val table = if (oneIn(60)) tinyFiles else pick(tables: _*)
    val (suiting, others) = shuffled(table.columns).partition(c => wanted.forall(_ == c.kind))
    val read = (suiting.head +: shuffled(suiting.tail ++ others)).take(pick(1, 2, 2, 3))
    val columns = read.map(_.copy(name = name()))
    val list = read.zip(columns).map { case (from, to) => s"${from.name} ${to.name}" }
    val sql = s"SELECT id, ${list.mkString(", ")} FROM ${table.name}_#"
    Relation(sql, table.rows.toDouble, columns, Seq(table))
  }

  /** A number below 1,000 that depends on the column. */
  def small(column: Column): String = column.kind match {
    case Whole => s"pmod(${column.name}, 1000)"
    case Pair => s"pmod(${column.name}.a, 1000)"
    case kind if kind.isText => s"length(${column.name}) % 1000"
    case kind if kind.isArray => s"size(${column.name}) % 1000"
    case _ => s"pmod(hash(${column.name}), 1000)"
  }

  /** SQL for a value of the column's kind, and no larger. `same` is a Scala UDF. */
  def value(column: Column): String = {
    val c = column.name
    column.kind match {
      case Whole => pick(s"$c div 3", s"coalesce($c, id)", s"if(id % 2 = 0, $c, NULL)")
      case Money => pick(s"CAST($c / 3 AS DECIMAL(24, 2))", s"nullif($c, 7)")
      case Real => pick(s"nanvl($c, 0D)", s"greatest($c, 9D)")
      case Pair => s"named_struct('a', $c.a div 2, 'b', $c.b)"
      case Wholes =>
        pick(
          s"transform($c, e -> e div 2)",
          s"filter($c, e -> e % 3 > 0)",
          s"array_distinct($c)",
          s"array_intersect($c, reverse($c))",
          s"array(aggregate($c, 0L, (sum, e) -> sum ^ e))"
        )
      case Words =>
        pick(
          s"sort_array($c)",
          s"split(array_join($c, ','), ',')",
          s"array_except($c, slice($c, 1, 2))",
          s"transform($c, e -> reverse(e))")
      case _ =>
        pick(
          s"upper($c)",
          s"replace($c, 'yy', 'z')",
          s"regexp_replace($c, '[1-3]+', '')",
          s"substring_index($c, '7', -1)",
          s"trim(BOTH 'y' FROM $c)",
          s"same($c)")
    }
  }

  def condition(column: Column): String = {
    val c = column.name
    val own = column.kind match {
      case Whole | Money | Real => pick(s"$c <> 7", s"$c IN (1, 3, 7, 999)", s"$c > 500")
      case Pair => pick(s"$c.a < 5000", s"$c.b = '1'")
      case Wholes => pick(s"array_contains($c, 8)", s"exists($c, e -> e % 5 = 2)")
      case Words => pick(s"size($c) > 1", s"arrays_overlap($c, array('7', '8'))")
      case _ => pick(s"$c LIKE '%7%y'", s"$c LIKE '%1%2%'", s"$c RLIKE '[37]y*$$'", s"$c > '5'")
    }
    pick(own, own, s"($own OR $c IS NULL)", s"${small(column)} % 3 < 2", "id % 10 > 0")
  }
}
