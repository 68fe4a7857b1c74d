package io.serac.spark.hostile

import scala.collection.mutable
import scala.util.Random

import org.apache.spark.sql.SparkSession

import io.serac.spark.support.TestSession

/** A family of values. Columns of one kind can be joined, and some of their values meet. */
sealed abstract class Kind(val isText: Boolean = false, val isArray: Boolean = false)

object Kind {
  case object Whole extends Kind
  case object Money extends Kind
  case object Real extends Kind
  case object Word extends Kind(isText = true)
  case object Prefixed extends Kind(isText = true)
  case object Swelling extends Kind(isText = true)
  case object Pair extends Kind
  case object Wholes extends Kind(isArray = true)
  case object Words extends Kind(isArray = true)
}

/**
 * A column, with upper bounds at the large scale that keep queries finite.
 *
 * @param most
 *   the rows that share one value other than null
 * @param bytes
 *   the size of all its values, if some are large, and else 0
 */
final case class Column(name: String, kind: Kind, most: Double, bytes: Double = 0)

/** A table whose `id` is unique. `#` in SQL stands for the scale: 1, or 10 for `rows` rows. */
final case class Table(name: String, rows: Int, columns: Seq[Column], statements: Seq[String])

/** Draws tables that are nothing like TPC's, and writes each when a query first names it. */
final class Tables(spark: SparkSession, largestRows: Int) {
  import Kind._

  private val written = mutable.Set.empty[(String, Int)]

  /** Ten rows to a file. It is slow to write, so there is only one. */
  val tinyFiles: Table =
    table("tiny", largestRows / 25, new Random(0), "PARTITIONED BY (truncate(10, id))")

  /** Tables of five sizes, two with deletes. */
  def drawn(seed: Int): Seq[Table] = {
    val random = new Random(seed * 104729L)
    val layouts = random.shuffle(Seq(
      "",
      "TBLPROPERTIES ('write.parquet.row-group-size-bytes' = 100000)",
      "PARTITIONED BY (bucket(3, id))",
      "TBLPROPERTIES ('format-version' = 2, 'write.delete.mode' = 'merge-on-read')",
      "TBLPROPERTIES ('format-version' = 3, 'write.delete.mode' = 'merge-on-read')"
    ))
    Seq(1, 4, 5, 25, 250).zip(layouts).map { case (share, layout) =>
      table(s"t${seed}_$share", largestRows / share, random, layout)
    }
  }

  def write(tables: Seq[Table], scale: Int): Unit =
    for (table <- tables if written.add(table.name -> scale); sql <- table.statements) {
      TestSession.withSettings(spark, TestSession.Lenient)(
        spark.sql(sql.replace("#", scale.toString)).collect())
    }

  /** SQL for a key, from the row's `id`, a random `H` and the row count `N`; and its `most`. */
  private def keys(rows: Double): Seq[(String, Double)] = Seq(
    "id" -> 1.0,
    "N - id" -> 1.0,
    "H" -> 3.0,
    "shiftleft(id, 32)" -> 1.0,
    "H % (N div 20)" -> 50.0, // many to many
    "id div 4" -> 4.0,
    "id div 1000" -> 1000.0, // sorted runs
    "id % 1000" -> rows / 1000,
    "if(H % 2 = 0, 7, id)" -> rows / 2, // a hot key
    "7" -> rows,
    "N div (1 + H % N)" -> rows / 2, // Zipf's law
    "H % 5" -> rows / 5,
    "if(H % 1000 = 0, id, NULL)" -> 1.0,
    "if(H % 100 = 0, 7, NULL)" -> rows / 50,
    "H % 5 * ((N - 1) div 4)" -> rows / 5, // its bounds suggest a unique key
    "if(id < 2, (id * 2 - 1) * 9000000000000000000, id div 2)" -> 2.0, // two rows set the bounds
    "if(id < N div 2, id % 3, id)" -> rows / 6, // the first rows mislead about the rest
    "if(id < N div 2, id, 7)" -> rows / 2
  )

  /** SQL for a value's length, and the sum of the large ones. */
  private def lengths(rows: Double): Seq[(String, Double)] = Seq(
    "if(id % 20000 = 9, 100000, H % 3)" -> math.ceil(rows / 20000) * 100000,
    "if(id >= N - N div 500, 5000, 1)" -> rows * 10,
    "if(id = N div 2, N * 4, 0)" -> rows * 4
  )

  private def table(name: String, rows: Int, random: Random, layout: String): Table = {
    def pick[T](items: Seq[T]) = items(random.nextInt(items.size))
    val kinds = Seq(Whole, Whole, Whole, Money, Real, Word, Prefixed, Swelling, Pair, Wholes, Words)
    val (columns, values) = kinds.zipWithIndex.map { case (kind, index) =>
      val (drawnKey, most) = pick(keys(rows.toDouble))
      val (length, bytes) = pick(lengths(rows.toDouble))
      val key = s"bigint($drawnKey)"
      val elements = s"if($length < 8, sequence(0L, $length % 8), sequence(0L, $length div 8))"
      val (value, size) = kind match {
        case Whole => (key, 0.0)
        case Money => (s"CAST($key AS DECIMAL(24, 2))", 0.0)
        case Real => (s"if($key = 7, double('NaN'), $key / 4)", 0.0)
        case Word => (s"string($key)", 0.0)
        case Prefixed => (s"concat('https://example.com/a/long/shared/prefix/', $key)", 0.0)
        case Swelling => (s"concat($key, repeat('y', int($length)))", bytes)
        case Pair =>
          (s"if($key IS NULL, NULL, named_struct('a', $key, 'b', string($key % 3)))", 0.0)
        case Wholes => (s"transform($elements, e -> e + $key)", bytes + rows * 24)
        case Words => (s"transform($elements, e -> string(e + $key))", 3 * bytes + rows * 48)
      }
      val noise = s"shiftrightunsigned(xxhash64(id, ${random.nextInt(999)}), 24)"
      val sql = value.replaceAll("\\bH\\b", noise)
      // Arrays of nulls are equal to each other.
      (Column(s"c$index", kind, if (kind.isArray) rows.toDouble else most, size), s"$sql c$index")
    }.unzip
    val select = s"SELECT id, ${values.mkString(", ")} FROM range(0, N, 1, 2)"
    val delete = Seq(s"DELETE FROM ${name}_# WHERE id % 7 = 3 OR id BETWEEN N div 4 AND N div 3")
    val statements = s"CREATE TABLE ${name}_# USING iceberg $layout AS $select" +:
      delete.filter(_ => layout.contains("merge-on-read"))
    Table(name, rows, columns, statements.map(_.replaceAll("\\bN\\b", s"(${rows / 10}L * #)")))
  }
}
