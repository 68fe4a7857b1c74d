package io.serac.spark.expressions

import io.serac.spark.expressions.Terms.constant

/** How a number is printed: the Style of styled_number.c. Pairs are for positive, then negative. */
private final case class NumberStyle(
    prefixes: (String, String),
    suffixes: (String, String),
    leastWhole: Int,
    leastPlaces: Int,
    mostPlaces: Int,
    group: Int,
    zeroWidth: Int = 0,
    isPercentage: Boolean = false) {

  /** The arguments that follow the number. */
  def terms: Seq[Term] = {
    val shift = if (isPercentage) 2 else 0
    val counts = Seq(leastWhole, leastPlaces, mostPlaces, group, zeroWidth, shift)
    if (counts.exists(_ > NumberStyle.MaxDigits)) {
      throw new Unsupported(s"a format of over ${NumberStyle.MaxDigits} digits is not supported")
    }
    Seq(prefixes._1, prefixes._2, suffixes._1, suffixes._2).map(constant) ++ counts.map(constant)
  }
}

private object NumberStyle {
  val MaxDigits: Int = 100
}
