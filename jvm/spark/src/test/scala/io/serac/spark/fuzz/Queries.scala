package io.serac.spark.fuzz

import scala.util.Random

/** Random queries over the table `t`, whose answers do not depend on the order of its rows. */
final class Queries(grammar: Grammar, random: Random) {
  private val Keys = Seq("b", "i", "l", "d", "dec", "wide", "s", "day", "ts", "ints", "pair")

  /** Of tied zeros either may be the least, so floats are left out. */
  private val Ordered = Keys.filter(_ != "d")

  private def pick[T](items: Seq[T]): T = items(random.nextInt(items.size))
  private def of(kind: String, depth: Int = 2) = grammar.expression(random, kind, depth)
  private def any = of(pick(grammar.kinds))
  private def direction = pick(Seq("", "DESC", "NULLS LAST", "DESC NULLS FIRST"))

  /** Only a scan and a projection meet failing rows in a fixed order, so ANSI mode gets no more. */
  def next(ansi: Boolean): String =
    if (ansi) s"SELECT id, $any, $any FROM t WHERE id % 7 > 0"
    else pick(Seq(grouped _, joined _, windowed _, sorted _, exploded _))()

  /** Each row's values. In legacy mode few can fail. */
  private def rows(key: String) =
    s"(SELECT id, ${of(key, 1)} k, ${of(pick(Ordered), 1)} v, n FROM t WHERE ${of("b", 1)} OR id % 2 = 0)"

  private def aggregate = pick(Seq(
    "count(v)",
    "min(v)",
    "max(v)",
    "sum(n)",
    "avg(n)",
    "bit_xor(n)",
    "max_by(v, id)",
    "count_if(n > 0)"))

  private def grouped() = {
    val extra =
      pick(Seq("count(DISTINCT v), count(DISTINCT n)", "sort_array(collect_set(v))", "median(n)"))
    val grouping = pick(Seq("k", "k, n", "ROLLUP(k, n)"))
    s"SELECT k, $aggregate, $aggregate, $extra FROM ${rows(pick(Keys))} GROUP BY $grouping"
  }

  private def joined() = {
    val key = pick(Keys)
    val hint = pick(Seq("", "/*+ MERGE(y) */", "/*+ SHUFFLE_HASH(y) */"))
    val kind = pick(Seq("INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"))
    val equal = pick(Seq("x.k = y.k", "x.k <=> y.k", "(x.k = y.k OR x.id = y.id)"))
    s"SELECT $hint * FROM ${rows(key)} x $kind JOIN ${rows(key)} y ON $equal AND x.id % 9 = y.n + 2"
  }

  private def windowed() = {
    val frame = pick(Seq(
      "",
      "ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING",
      "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING"))
    val order = s"PARTITION BY k ORDER BY v $direction"
    s"SELECT id, ${pick(Seq("rank()", "dense_rank()", "cume_dist()"))} OVER ($order), " +
      s"lag(v, 2) OVER ($order, id), $aggregate OVER ($order, id $frame) FROM ${rows(pick(Keys))}"
  }

  private def sorted() =
    s"SELECT * FROM ${rows(pick(Keys))} ORDER BY k $direction, v $direction, id" +
      pick(Seq("", " LIMIT 40", " LIMIT 40 OFFSET 7"))

  private def exploded() =
    s"SELECT id, ${pick(Seq("explode", "posexplode_outer"))}(${of(pick(Seq("ints", "words", "lookup")))}) FROM t"
}
