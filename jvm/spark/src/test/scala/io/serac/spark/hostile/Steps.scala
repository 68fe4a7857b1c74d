package io.serac.spark.hostile

import io.serac.spark.hostile.Kind._

/** The operators over one input. Each keeps its key first, with its kind. */
final class Steps(draw: Draw, mostRows: Double) {
  import draw._

  def any(input: Relation): Relation = {
    val steps = Seq(filtered _, projected _, grouped _, grouped _, windowed _, ranked _, top _)
    pick(steps ++ Seq(exploded _, repartitioned _): _*)(input)
  }

  private def filtered(input: Relation) = input.where(condition(pick(input.columns: _*)))

  private def projected(input: Relation) = {
    val changed = pick(input.columns: _*)
    val list = input.columns.map(c => if (c == changed) s"${value(c)} ${c.name}" else c.name)
    input.copy(
      sql = s"SELECT id, ${list.mkString(", ")} FROM (${input.sql})",
      columns = input.columns.map(c => if (c == changed) c.copy(most = input.rows) else c))
  }

  private def repartitioned(input: Relation) = {
    val hint = pick("REPARTITION(3)", s"REBALANCE(${input.key.name})", "COALESCE(1)")
    input.copy(sql = s"SELECT /*+ $hint */ * FROM (${input.sql})")
  }

  private def grouped(input: Relation) = {
    val keys = input.columns.take(pick(1, 1, 2))
    val list = keys.map(_.name).mkString(", ")
    val hasSets = oneIn(5) && keys.forall(_.bytes * 4 < Relation.MostBytes)
    val (results, calls) =
      Seq.fill(pick(1, 2))(aggregate(pick(input.columns: _*), input.rows)).unzip
    val (id, grouping) =
      if (hasSets) ("xxhash64(min(id), grouping_id())", s"${pick("ROLLUP", "CUBE")}($list)")
      else ("min(id)", list)
    val sets = if (hasSets) 2.0 * keys.size else 1.0
    input.copy(
      sql = s"SELECT $id id, $list, ${calls.mkString(", ")} FROM (${input.sql}) GROUP BY $grouping",
      rows = input.rows * sets,
      columns = keys.map(key => key.copy(most = if (keys.size == 1) 1 else key.most * 2)) ++ results
    )
  }

  private def aggregate(column: Column, rows: Double): (Column, String) = {
    val c = column.name
    def whole(call: String) = (Whole, 0.0, s"bigint($call)")
    def same(call: String) = (column.kind, column.bytes, call)
    val (element, list) = if (column.kind.isText) (c, Words) else (s"xxhash64($c)", Wholes)
    def gathered(function: String) =
      (list, column.bytes + rows * 40, s"sort_array($function($element))")
    val (kind, bytes, call) = pick(
      whole(s"count($c)"),
      whole(s"count(DISTINCT $c)"),
      whole(s"sum(${small(column)})"),
      whole(s"sum(DISTINCT ${small(column)}) FILTER (WHERE id % 2 = 0)"),
      whole(s"approx_count_distinct($c, 0.2)"),
      whole(s"percentile(${pick(small(column), "id div 4")}, 0.5)"),
      same(s"min($c)"),
      same(s"max($c)"),
      same(s"max_by($c, id)"),
      gathered("collect_list"),
      gathered("collect_set")
    )
    val result = Column(name(), kind, rows, bytes)
    (result, s"$call ${result.name}")
  }

  private def windowed(input: Relation) = {
    val column = pick(input.columns: _*)
    val partition = if (oneIn(6)) "" else s"PARTITION BY ${input.key.name}"
    val peers = s"$partition ORDER BY ${column.name} ${direction()}"
    val frame = pick(
      "ROWS BETWEEN 20 PRECEDING AND 5 FOLLOWING",
      "ROWS UNBOUNDED PRECEDING",
      "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
    val number = small(column)
    val call = pick(
      s"${pick("rank()", "dense_rank()", s"count(${column.name})")} OVER ($peers)",
      s"${pick("ntile(7)", "lag(id, 3)", s"lead($number) IGNORE NULLS")} OVER ($peers, id)",
      s"${pick("sum", "min", "max", "count")}($number) OVER ($peers, id $frame)",
      s"${pick("first", "last")}($number, true) OVER ($partition ORDER BY id $frame)",
      s"hash(max(${column.name}) OVER ($partition ORDER BY id ROWS 3 PRECEDING))",
      s"size(collect_set($number % 9) OVER ($partition ORDER BY id ROWS 3 PRECEDING))",
      s"sum($number) OVER ($partition ORDER BY id div 4 RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING)"
    )
    val result = Column(name(), Whole, input.rows)
    input.copy(
      sql = s"SELECT *, bigint($call) ${result.name} FROM (${input.sql})",
      columns = input.columns :+ result)
  }

  private def ranked(input: Relation) = {
    val order = s"${pick(input.columns: _*).name} ${direction()}"
    val (function, keys) = pick(("row_number", s"$order, id"), ("rank", order))
    val place = s"$function() OVER (PARTITION BY ${input.key.name} ORDER BY $keys)"
    input.copy(sql = s"SELECT ${input.names} FROM (SELECT *, $place place FROM (${input.sql})) " +
      s"WHERE place <= ${pick(1, 3, 500)}")
  }

  private def top(input: Relation) = {
    val (count, offset) = (pick(1, 100, 5000), pick("", "", "OFFSET 300"))
    val order = s"${input.key.name} ${direction()}, id"
    input.copy(sql = s"SELECT * FROM (${input.sql}) ORDER BY $order LIMIT $count $offset")
      .limited(count.toDouble)
  }

  /** The array has unknown lengths, so only small columns come along. */
  private def exploded(input: Relation) =
    input.columns.tail.find(_.kind.isArray).filter(_ => input.key.bytes == 0) match {
      case Some(array) if array.bytes / 8 <= 2 * mostRows =>
        val rows = input.rows + array.bytes / 8
        val element = Column(name(), if (array.kind == Words) Word else Whole, rows)
        val columns = input.columns.filter(_.bytes == 0).map(_.copy(most = rows)) :+ element
        val view = s"${pick("", "OUTER")} posexplode(${array.name}) e AS place, ${element.name}"
        val sql = s"SELECT xxhash64(id, place) id, ${columns.map(_.name).mkString(", ")} " +
          s"FROM (${input.sql}) LATERAL VIEW $view"
        Relation(sql, rows, columns, input.tables)
      case _ => projected(input)
    }
}
