package io.serac.spark.hostile

/**
 * A query with a unique `id`, whose rows do not depend on any order. An operator over it takes the
 * first of `columns` for its key. `rows` is an upper bound at the large scale.
 */
final case class Relation(sql: String, rows: Double, columns: Seq[Column], tables: Seq[Table]) {
  def key: Column = columns.head

  def names: String = ("id" +: columns.map(_.name)).mkString(", ")

  def where(condition: String): Relation = copy(sql = s"SELECT * FROM ($sql) WHERE $condition")

  /** About `count` rows at either scale. */
  def thinned(count: Double): Relation = {
    val step = math.ceil(rows / count / 10).toLong
    where(s"pmod(xxhash64(id), $step * #) = 0").limited(rows / step / 10)
  }

  def limited(count: Double): Relation = {
    val fewer = math.min(rows, math.max(count, 1))
    copy(rows = fewer, columns = columns.map(c => c.copy(most = math.min(c.most, fewer))))
  }

  /** The columns that are still of a bearable size if each row is repeated `times` times. */
  def repeatable(times: Double): Seq[Column] =
    columns.map(c => c.copy(most = c.most * times, bytes = c.bytes * times))
      .filter(_.bytes <= Relation.MostBytes)
}

object Relation {
  val MostBytes: Double = 150e6
}
