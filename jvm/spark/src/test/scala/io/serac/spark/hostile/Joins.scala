package io.serac.spark.hostile

import io.serac.spark.hostile.Kind.Whole

/**
 * The operators over two inputs, whose keys are of one kind. Where the pairs would pass `mostRows`,
 * one side is thinned: in the order in which it is written, a query is linear.
 */
final class Joins(draw: Draw, mostRows: Double) {
  import draw._

  def any(left: Relation, right: Relation): Relation =
    pick(inner _, inner _, outer _, existing _, existing _, looped _, united _, compared _)(
      left,
      right).copy(tables = left.tables ++ right.tables)

  def inner(left: Relation, right: Relation): Relation = joined(left, right, "INNER")

  private def outer(left: Relation, right: Relation) =
    joined(left, right, pick("LEFT", "RIGHT", "FULL"))

  private def pairs(left: Relation, right: Relation) =
    math.min(left.rows * right.key.most, right.rows * left.key.most)

  private def bounded(left: Relation, right: Relation): (Relation, Relation) =
    if (pairs(left, right) <= mostRows) (left, right)
    else if (oneIn(2)) (left.thinned(mostRows / right.key.most), right)
    else (left, right.thinned(mostRows / left.key.most))

  private def equal(left: Relation, right: Relation) = s"${left.key.name} = ${right.key.name}"

  private def joined(wholeLeft: Relation, wholeRight: Relation, kind: String) = {
    val (left, right) = bounded(wholeLeft, wholeRight)
    val further = pick("", "", " AND x.id < y.id", " AND x.id % 3 = y.id % 3")
    val rows = pairs(left, right) + (if (kind == "INNER") 0 else left.rows + right.rows)
    val columns = left.repeatable(right.key.most) ++ right.repeatable(left.key.most)
    paired(left, s"$kind JOIN", right, equal(left, right) + further, rows, columns)
  }

  /** A join without an equal key, to a side of a few rows. */
  private def looped(left: Relation, wholeRight: Relation) = {
    val right = wholeRight.thinned(math.min(mostRows / left.rows, 30))
    val (x, y) = (small(left.key), small(right.key))
    val condition = pick(s"$x BETWEEN $y AND $y + 50", s"$x = $y OR x.id = y.id", s"$x < $y")
    val columns = left.repeatable(right.rows) ++ right.repeatable(left.rows)
    val rows = left.rows * (right.rows + 1)
    paired(left, pick("JOIN", "LEFT JOIN"), right, condition, rows, columns)
  }

  private def paired(
      left: Relation,
      join: String,
      right: Relation,
      condition: String,
      rows: Double,
      columns: Seq[Column]) = {
    val origin = Column(name(), Whole, rows)
    val kept = shuffled(columns).take(3)
    val list = kept.map(_.name) :+ s"${pick("x", "y")}.id ${origin.name}"
    val sql = s"SELECT xxhash64(x.id, 0, y.id) id, ${list.mkString(", ")} " +
      s"FROM (${left.sql}) x $join (${right.sql}) y ON $condition"
    Relation(sql, rows, kept :+ origin, left.tables ++ right.tables).limited(rows)
  }

  /** Any number of rows may share a key on both sides, if an early pair is sure to match. */
  private def existing(wholeLeft: Relation, wholeRight: Relation) = {
    val further = pick("", "", " AND x.id <> y.id", " AND x.id < y.id")
    val (left, right) =
      if (further.contains("id < y")) bounded(wholeLeft, wholeRight) else (wholeLeft, wholeRight)
    val (x, y) = (s"SELECT x.* FROM (${left.sql}) x", s"(${right.sql}) y")
    val (key, other) = (left.key.name, right.key.name)
    val common = Seq(
      s"$x LEFT SEMI JOIN $y ON $key = $other$further",
      s"$x LEFT ANTI JOIN $y ON $key = $other$further",
      s"$x LEFT SEMI JOIN $y ON $key <=> $other",
      s"$x WHERE id % 9 = 0 OR EXISTS (SELECT 1 FROM $y WHERE $key = $other$further)",
      s"$x WHERE id < (SELECT max(y.id) FROM $y WHERE $key = $other)",
      s"$x WHERE $key < (SELECT max($other) FROM $y)"
    )
    val notIn = s"$x WHERE ${small(left.key)} NOT IN (SELECT ${small(right.key)} + 5 FROM $y)"
    left.copy(sql = pick(common :+ notIn: _*))
  }

  private def united(left: Relation, right: Relation) = {
    def side(input: Relation, number: Int) =
      s"SELECT xxhash64(id, $number) id, ${input.key.name} FROM (${input.sql})"
    val key =
      left.key.copy(most = left.key.most + right.key.most, bytes = left.key.bytes + right.key.bytes)
    Relation(s"${side(left, 1)} UNION ALL ${side(right, 2)}", left.rows + right.rows, Seq(key), Nil)
  }

  private def compared(left: Relation, right: Relation) = {
    val operator = pick("INTERSECT", "EXCEPT", "UNION", "INTERSECT ALL", "EXCEPT ALL")
    val key = left.key.copy(most = 1, bytes = left.key.bytes + right.key.bytes)
    val (rows, count) = (left.rows + right.rows, name())
    val sql = s"SELECT xxhash64(string(${key.name})) id, ${key.name}, count(*) $count FROM (" +
      s"SELECT ${key.name} FROM (${left.sql}) $operator " +
      s"SELECT ${right.key.name} FROM (${right.sql})) GROUP BY ${key.name}"
    Relation(sql, rows, Seq(key, Column(count, Whole, rows)), Nil)
  }
}
