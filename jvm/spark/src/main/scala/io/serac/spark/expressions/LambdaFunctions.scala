package io.serac.spark.expressions

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull
import org.apache.spark.sql.types._

import io.serac.spark.expressions.NestedFunctions.{anyOrder, checkedMap, elementsOf, entriesOf}

/**
 * The functions that take a lambda. The engine's own take one array, so a map goes in as its
 * entries, and two arrays as one of pairs.
 */
private object LambdaFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[ArrayTransform]("transform")(overElements("array_transform")),
    row[ArrayFilter]("filter", "array_compact")(overElements("array_filter")),
    row[ArrayExists]("exists")(exists),
    row[ArrayForAll]("forall")(e => anyOrder(overElements("array_forall")(e))),
    row[ArrayAggregate]("aggregate", "reduce")(aggregate),
    row[ArraySort]("array_sort")(sort),
    row[SortByField]()(sortByField),
    row[ZipWith]("zip_with")(zipWith),
    row[MapZipWith]("map_zip_with")(mapZipWith),
    row[MapFilter]("map_filter")(mapFilter),
    row[TransformKeys]("transform_keys") { e =>
      checkedMap(e, "map_from_entries", mapped(e)((entry, key) => Seq(key, field(entry, 1))))
    },
    row[TransformValues]("transform_values") { e =>
      val entries = mapped(e)((entry, value) => Seq(field(entry, 0), value))
      Native("map_of_entries", e.dataType, Seq(entries))
    }
  )

  private def field(struct: Expression, index: Int) = GetStructField(struct, index)

  private def column(ordinal: Int, dataType: DataType) = BoundReference(ordinal, dataType, true)

  /** The columns that the engine gives a lambda for each element: the element and its index. */
  private def elementColumns(array: DataType) = Seq(
    column(0, array.asInstanceOf[ArrayType].elementType),
    BoundReference(1, IntegerType, nullable = false))

  private def freeVariables(e: Expression): Set[ExprId] = e match {
    case variable: NamedLambdaVariable => Set(variable.exprId)
    case lambda: LambdaFunction => freeVariables(lambda.function) -- lambda.arguments.map(_.exprId)
    case _ => e.children.flatMap(freeVariables).toSet
  }

  private def isInput(e: Expression) =
    e.isInstanceOf[Attribute] || e.isInstanceOf[BoundReference] ||
      e.isInstanceOf[NamedLambdaVariable]

  /**
   * A call's last arguments: the values that a lambda captures, then the lambda, whose variables
   * become `values` of the engine's two `columns`. A part that is the same for all of a row's
   * elements is captured whole, and so computed once, unless it can fail.
   */
  private def closure(function: Expression, columns: Seq[Expression], values: Seq[Expression])(
      finish: Expression => Expression): Seq[Term] = {
    val lambda = function.asInstanceOf[LambdaFunction]
    val own = lambda.arguments.map(_.exprId)
    val captured = mutable.LinkedHashMap.empty[Expression, Expression]
    def bind(e: Expression, declared: Set[ExprId]): Expression = e match {
      case variable: NamedLambdaVariable if own.contains(variable.exprId) =>
        values(own.indexOf(variable.exprId))
      case inner: LambdaFunction =>
        inner.copy(function = bind(inner.function, declared ++ inner.arguments.map(_.exprId)))
      case _
          if e.exists(isInput) && !freeVariables(e).exists(declared) &&
            (isInput(e) || !Functions.canFail(e)) =>
        captured.getOrElseUpdate(e, BoundReference(2 + captured.size, e.dataType, e.nullable))
      case _ => interpreted(e.mapChildren(bind(_, declared)))
    }
    val body = finish(bind(lambda.function, own.toSet))
    val outer = captured.keys.toSeq
    outer.map(Operand) :+ Lambda((columns ++ outer).map(_.dataType), body)
  }

  /** Spark interprets a lambda, and then evaluates all of a text's parts, also after a null. */
  private def interpreted(e: Expression): Expression = e match {
    case Concat(parts)
        if !Types.isPacked(e.dataType) && e.deterministic &&
          parts.drop(1).exists(Functions.canFail) =>
      If(Greatest(parts.map(IsNull)), Literal(null, e.dataType), e)
    case _ => e
  }

  private def overElements(function: String)(e: SimpleHigherOrderFunction): Term = {
    val columns = elementColumns(e.argument.dataType)
    val lambda = closure(e.function, columns, columns)(identity)
    Native(function, e.dataType, Operand(e.argument) +: lambda)
  }

  /** The lambda's variables are the fields of each struct. `finish` also gets the struct. */
  private def overPairs(pairs: Native, function: Expression)(
      finish: (Expression, Expression) => Expression): Seq[Term] = {
    val columns = elementColumns(pairs.dataType)
    val fields = columns.head.dataType.asInstanceOf[StructType].indices.map(field(columns.head, _))
    pairs +: closure(function, columns, fields)(finish(columns.head, _))
  }

  private def exists(e: ArrayExists): Term =
    if (e.followThreeValuedLogic) anyOrder(overElements("array_exists")(e))
    else throw new Unsupported("exists with two-valued logic is not supported")

  private def zipWith(e: ZipWith): Term = {
    val pair = StructType(e.arguments.map(array => StructField("part", elementsOf(array))))
    val pairs = Native("arrays_zip", ArrayType(pair), e.arguments.map(Operand))
    anyOrder(Native("array_transform", e.dataType, overPairs(pairs, e.function)((_, body) => body)))
  }

  private def entries(map: Expression) =
    Native("map_entries", entriesOf(map.dataType), Seq(Operand(map)))

  /** Looks each key of either map up in both. */
  private def mapZipWith(e: MapZipWith): Term = {
    if (Types.holdsFloats(e.keyType)) {
      throw new Unsupported("map_zip_with is not supported on floating-point keys")
    }
    val keys = Operand(ArrayUnion(MapKeys(e.left), MapKeys(e.right)))
    val found = e.arguments.map { map =>
      val columns = elementColumns(ArrayType(e.keyType)) :+ column(2, map.dataType)
      val value = GetMapValue(columns.last, columns.head)
      val lambda = Lambda(columns.map(_.dataType), value)
      Native("array_transform", ArrayType(value.dataType), Seq(keys, Operand(map), lambda))
    }
    val triple =
      StructType(Seq(e.keyType, e.leftValueType, e.rightValueType).map(StructField("part", _)))
    val triples = Native("arrays_zip", ArrayType(triple), keys +: found)
    val arguments = overPairs(triples, e.function) { (old, body) =>
      CreateStruct.create(Seq(field(old, 0), body))
    }
    val entries = Native("array_transform", entriesOf(e.dataType), arguments)
    anyOrder(Native("map_of_entries", e.dataType, Seq(entries)))
  }

  private def mapFilter(e: MapFilter): Term = {
    val arguments = overPairs(entries(e.argument), e.function)((_, body) => body)
    val kept = Native("array_filter", entriesOf(e.dataType), arguments)
    Native("map_of_entries", e.dataType, Seq(kept))
  }

  /** The entries that `entry` makes of each old one and the lambda's value for it. */
  private def mapped(e: SimpleHigherOrderFunction)(
      entry: (Expression, Expression) => Seq[Expression]): Term = {
    val arguments = overPairs(entries(e.argument), e.function) { (old, body) =>
      CreateNamedStruct(entry(old, body).flatMap(Seq(Literal("part"), _)))
    }
    Native("array_transform", entriesOf(e.dataType), arguments)
  }

  private def aggregate(e: ArrayAggregate): Term = {
    val steps = Seq(column(0, e.zero.dataType), column(1, elementsOf(e.argument)))
    val totals = Native(
      "array_fold",
      ArrayType(e.zero.dataType),
      Seq(e.argument, e.zero).map(Operand) ++ closure(e.merge, steps, steps)(identity))
    val columns = elementColumns(totals.dataType)
    val finish = closure(e.finish, columns, columns)(identity)
    val finished = Native("array_transform", ArrayType(e.dataType), totals +: finish)
    anyOrder(Native("element", e.dataType, Seq(finished, Operand(Literal(0)))))
  }

  /** Sorts by each key in turn, from the last. Rows that break a condition are left to Spark. */
  private def sort(e: ArraySort): Term = {
    val order = Comparators.orderOf(e.function.asInstanceOf[LambdaFunction]).getOrElse {
      throw new Unsupported("array_sort needs a comparator that orders by keys of its elements")
    }
    val checked = order.conditions(e.argument).reduceOption(And).fold(e.argument) { holds =>
      If(Not(holds), AssertNotNull(Literal(null, e.argument.dataType)), e.argument)
    }
    val columns = elementColumns(e.dataType)
    anyOrder(order.keys.foldRight[Term](Operand(checked)) { (key, array) =>
      val lambda = closure(key.of, columns, columns) { value =>
        if (key.nullIsGreatest.isEmpty && key.of.nullable) AssertNotNull(value) else value
      }
      Native(sortBy(key.descending, key.nullIsGreatest.contains(true)), e.dataType, array +: lambda)
    })
  }

  private def sortByField(e: SortByField): Term = {
    val columns = elementColumns(e.dataType)
    val key = Lambda(columns.map(_.dataType), field(columns.head, e.ordinal))
    Native(sortBy(e.descending, e.nullIsGreatest), e.dataType, Seq(Operand(e.child), key))
  }

  private def sortBy(descending: Boolean, nullIsGreatest: Boolean): String =
    "sort_by" + (if (descending) "_descending" else "") +
      (if (nullIsGreatest) "_null_greatest" else "")
}
