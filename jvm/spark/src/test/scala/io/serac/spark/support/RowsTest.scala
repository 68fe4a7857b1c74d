package io.serac.spark.support

import org.apache.spark.sql.Row
import org.junit.jupiter.api.Assertions.{assertFalse, assertTrue}
import org.junit.jupiter.api.Test

/** Every other test trusts this comparison to notice a difference. */
class RowsTest {
  private def same(expected: Seq[Any], actual: Seq[Any], ordered: Boolean, approximate: Boolean) =
    Rows.difference(expected.map(Row(_)), actual.map(Row(_)), ordered, approximate).isEmpty

  @Test
  def orderMattersOnlyWhenAsked(): Unit = {
    assertTrue(same(Seq(1, 2), Seq(2, 1), ordered = false, approximate = false))
    assertFalse(same(Seq(1, 2), Seq(2, 1), ordered = true, approximate = false))
  }

  @Test
  def noticesSmallDifferences(): Unit = {
    val pairs = Seq[(Seq[Any], Seq[Any])](
      Seq(1, 1, 2) -> Seq(1, 2, 2),
      Seq(1) -> Seq(1, 1),
      Seq(null) -> Seq("null"),
      Seq(0.0) -> Seq(-0.0),
      Seq(Double.NaN) -> Seq(1.0),
      Seq(Double.PositiveInfinity) -> Seq(Double.MaxValue),
      Seq(1.0) -> Seq(1.00000001),
      Seq(Array[Byte](1)) -> Seq(Array[Byte](2))
    )
    for ((left, right) <- pairs) {
      assertFalse(same(left, right, ordered = false, approximate = true), s"$left and $right")
    }
  }

  @Test
  def roundingIsToleratedOnlyWhenAsked(): Unit = {
    val (left, right) = (Seq(1.0, Double.NaN), Seq(1.0 + 1e-12, Double.NaN))
    assertTrue(same(left, right, ordered = true, approximate = true))
    assertFalse(same(left, right, ordered = true, approximate = false))
  }
}
