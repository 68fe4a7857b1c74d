package io.serac.spark.hostile

import scala.util.Random

/** SQL in which `#` stands for the scale, with the tables that it reads. */
final case class Query(sql: String, tables: Seq[Table])

object Query {

  /** So many consecutive seeds share their tables. */
  val SeedsPerTables = 250

  def drawn(seed: Int, tables: Tables): Query = {
    val drawnTables = tables.drawn(seed / SeedsPerTables)
    // Random's first values hardly differ between neighbouring seeds.
    val random = new Random(new Random(seed.toLong).nextLong())
    val draw = new Draw(random, drawnTables, tables.tinyFiles)
    val mostRows = 2.0 * drawnTables.map(_.rows).max
    val (steps, joins) = (new Steps(draw, mostRows), new Joins(draw, mostRows))

    def rekeyed(input: Relation) = {
      val bearable = if (input.rows > 2 * mostRows) input.thinned(mostRows) else input
      bearable.copy(columns = draw.shuffled(bearable.columns))
    }
    def withOther(left: Relation, join: (Relation, Relation) => Relation) = {
      val right = draw.scan(Some(left.key.kind))
      join(left, if (draw.oneIn(3)) steps.any(right) else right)
    }
    val isStar = draw.oneIn(10) // inner joins alone, which may be reordered
    val result = (1 to (if (isStar) draw.pick(2, 3) else draw.pick(1, 2, 2, 3)))
      .foldLeft(draw.scan(None)) { (input, _) =>
        if (isStar) withOther(rekeyed(input), joins.inner)
        else if (draw.oneIn(2)) withOther(rekeyed(input), joins.any)
        else steps.any(rekeyed(input))
      }
    Query(ending(result, draw), result.tables.distinct)
  }

  /** Most queries digest their own rows, which keeps the rows out of the JVM. */
  private def ending(result: Relation, draw: Draw): String = {
    val digest = s"xxhash64(${result.names.replace(", ", ", 0, ")})"
    if (!draw.oneIn(6)) s"SELECT count(*), sum(shiftright($digest, 24)) FROM (${result.sql})"
    else if (draw.oneIn(2)) result.sql
    else s"SELECT * FROM (${result.sql}) ORDER BY ${result.key.name} ${draw.direction()}, id"
  }
}
