package io.serac.spark.planner.convert

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.ListAgg
import org.apache.spark.sql.types.{ArrayType, StringType, StructField}

import io.serac.spark.expressions.{NestedOrder, SortByField, Unsupported}
import io.serac.spark.planner.convert.AggregateFunctions.Buffer
import io.serac.spark.planner.convert.NativeAggregates.nullUnless

/** The aggregates that only Spark 4 has. */
private object VersionAggregates {
  val rows: Seq[NamedRow[AggregateCall, Buffer]] =
    Seq(AggregateFunctions.row[ListAgg]("listagg", "string_agg")(joined))

  /**
   * The buffer is a list: of the values, or if they have other sort keys, of structs with those.
   */
  private def joined(function: ListAgg, call: AggregateCall): Buffer = {
    val value = function.child
    val order = function.orderExpressions
    order.foreach(key => NestedOrder.key(key.child)) // so that both halves are refused alike
    val keepsKeys = order.size > 1 || order.exists(!_.child.semanticEquals(value))
    val item =
      if (keepsKeys) nullUnless(IsNotNull(value), CreateStruct.create(value +: order.map(_.child)))
      else value
    val list = HolisticFunctions.listOf(item, call)
    if (!call.finishes) Seq(list)
    else {
      val values =
        if (keepsKeys) valuesInOrder(list, order, function)
        else order.foldLeft(list)((array, key) => SortArray(array, Literal(key.isAscending)))
      val texts = Cast(values, ArrayType(StringType))
      val text = ArrayJoin(texts, delimiter(function), None)
      Seq(nullUnless(GreaterThan(Size(list, false), Literal(0)), Cast(text, function.dataType)))
    }
  }

  private def valuesInOrder(list: Expression, order: Seq[SortOrder], function: ListAgg) = {
    val sorted = order.zipWithIndex.foldRight(list) { case ((key, index), array) =>
      SortByField(
        array,
        index + 1,
        !key.isAscending,
        key.isAscending == (key.nullOrdering == NullsLast))
    }
    val field = StructField("value", function.dataType)
    GetArrayStructFields(sorted, field, 0, order.size + 1, containsNull = true)
  }

  private def delimiter(function: ListAgg): Expression = function.delimiter match {
    case Literal(null, _) => Literal("")
    case literal: Literal => Literal(Cast(literal, StringType).eval(), StringType)
    case _ => throw new Unsupported("listagg needs a literal delimiter")
  }
}
