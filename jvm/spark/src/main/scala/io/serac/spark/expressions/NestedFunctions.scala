package io.serac.spark.expressions

import io.serac.proto.EvalMode
import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull
import org.apache.spark.sql.catalyst.trees.CurrentOrigin
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

/** Structs, arrays and maps. */
private object NestedFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[CreateNamedStruct]("struct", "named_struct")(e => native("struct", e, e.valExprs)),
    row[GetStructField]()(e => native("field", e, Seq(e.child, Literal(e.ordinal)))),
    row[GetArrayStructFields]()(e => each(e.child, e.dataType)(GetStructField(_, e.ordinal))),
    row[CreateArray]("array")(call("array")),
    row[ArrayRepeat]("array_repeat")(deferred("array_repeat")),
    row[Sequence]("sequence")(sequence),
    row[Size]("size", "cardinality", "array_size")(size),
    row[GetArrayItem]("get")(e => call("element", Modes.ansiIf(e.failOnError))(e)),
    row[ElementAt]("element_at", "try_element_at")(elementAt),
    row[ArrayContains]("array_contains", "map_contains_key")(call("array_contains")),
    row[ArrayPosition]("array_position")(call("array_position")),
    row[ArrayRemove]("array_remove")(call("array_remove")),
    row[ArrayInsert]("array_insert", "array_append", "array_prepend")(insert),
    row[Slice]("slice")(deferred("array_slice")),
    row[Flatten]("flatten")(call("array_flatten")),
    row[ArrayJoin]("array_join")(e => anyOrder(call("array_join")(e))),
    row[SortArray]("sort_array")(sort),
    row[ArrayMin]("array_min")(call("array_min")),
    row[ArrayMax]("array_max")(call("array_max")),
    row[ArrayDistinct]("array_distinct")(set("array_distinct")),
    row[ArrayUnion]("array_union")(set("array_union")),
    row[ArrayIntersect]("array_intersect")(set("array_intersect")),
    row[ArrayExcept]("array_except")(set("array_except")),
    row[ArraysOverlap]("arrays_overlap")(set("arrays_overlap")),
    row[ArraysZip]("arrays_zip")(zip),
    row[CreateMap]("map")(e => map(e, arrayOf(e.keys, e, 0), arrayOf(e.values, e, 1))),
    row[MapFromArrays]("map_from_arrays")(e => map(e, Operand(e.left), Operand(e.right))),
    row[MapFromEntries]("map_from_entries")(e =>
      checkedMap(e, "map_from_entries", Operand(e.child))),
    row[MapConcat]("map_concat")(mapConcat),
    row[StringToMap]("str_to_map")(stringToMap),
    row[GetMapValue]()(call("map_value")),
    row[MapKeys]("map_keys")(call("map_keys")),
    row[MapValues]("map_values")(call("map_values")),
    row[MapEntries]("map_entries")(call("map_entries")),
    row[AssertNotNull]()(call("require_value", EvalMode.ANSI))
  ) ++ LambdaFunctions.rows ++ VersionFunctions.Nested.rows

  def concat(e: Concat): Term = anyOrder(call("array_concat")(e))

  def reverse(e: Reverse): Term = call("array_reverse")(e)

  /** Casts each part. */
  def cast(e: Cast): Term = {
    def part(value: Expression, to: DataType) =
      CurrentOrigin.withOrigin(e.origin)(e.copy(child = value, dataType = to))
    (e.child.dataType, e.dataType) match {
      case (from, to) if DataType.equalsStructurally(from, to, ignoreNullability = true) =>
        Operand(e.child)
      case _ if e.evalMode == org.apache.spark.sql.catalyst.expressions.EvalMode.TRY =>
        Deferred(Operand(e.copy(evalMode =
          org.apache.spark.sql.catalyst.expressions.EvalMode.ANSI)))
      case (_: ArrayType, to: ArrayType) => anyOrder(each(e.child, to)(part(_, to.elementType)))
      case (_: MapType, to: MapType) =>
        val entries = each(MapEntries(e.child), entriesOf(to)) { entry =>
          val parts = Seq(to.keyType, to.valueType).zipWithIndex.map { case (partType, index) =>
            part(GetStructField(entry, index), partType)
          }
          CreateNamedStruct(parts.flatMap(Seq(Literal("part"), _)))
        }
        anyOrder(Native("map_of_entries", to, Seq(entries)))
      case (_: StructType, to: StructType) =>
        val fields = to.indices.map(i => Operand(part(GetStructField(e.child, i), to(i).dataType)))
        val nothing = Seq(IsNull(e.child), Literal(null, to)).map(Operand)
        anyOrder(Native("case", to, nothing :+ Native("struct", to, fields)))
      case (from, to) =>
        throw new Unsupported(
          s"a cast from ${from.simpleString} to ${to.simpleString} is not supported")
    }
  }

  private def native(function: String, e: Expression, arguments: Seq[Expression]): Term =
    Native(function, e.dataType, arguments.map(Operand))

  private def deferred(function: String)(e: Expression): Term =
    Deferred(call(function, EvalMode.ANSI)(e))

  /**
   * For a term that evaluates parts which Spark skips, or in another order: Spark picks the error.
   * A UDF in its lambda would see those extra elements, so Spark then evaluates it all.
   */
  def anyOrder(term: Term): Term =
    if (!Functions.termCanFail(term)) term
    else {
      Functions.lambdaHostReason(term).foreach(reason => throw new Unsupported(reason))
      Deferred(term)
    }

  private def sequence(e: Sequence): Term = e.start.dataType match {
    case ByteType | ShortType | IntegerType | LongType => deferred("sequence")(e)
    case _ => TimeSequences(e)
  }

  private def size(e: Size): Term = {
    val array = if (e.child.dataType.isInstanceOf[MapType]) MapKeys(e.child) else e.child
    val length = native("array_size", e, Seq(array))
    if (e.legacySizeOfNull) Native("coalesce", e.dataType, Seq(length, Operand(Literal(-1))))
    else length
  }

  private def elementAt(e: ElementAt): Term = (e.left.dataType, e.right) match {
    case (_: MapType, _) => call("map_value")(e)
    case _ if e.defaultValueOutOfBound.isDefined =>
      e.left match {
        case split: StringSplitSQL if !e.failOnError => SearchFunctions.splitPart(split, e.right)
        case _ => throw new Unsupported("element_at with a default is not supported")
      }
    case _ if e.failOnError => call("element_at", EvalMode.ANSI)(e)
    case (_, IntegerLiteral(index)) if index != 0 => call("try_element_at")(e)
    case _ => call("try_element_at", EvalMode.ANSI)(e)
  }

  def insert(e: ArrayInsert): Term = {
    val item = Native("array", e.dataType, Seq(Operand(e.itemExpr)))
    val array = Operand(e.srcArrayExpr)
    def joined(parts: Term*) = anyOrder(Native("array_concat", e.dataType, parts))
    e.posExpr match {
      case IntegerLiteral(1) => joined(item, array)
      case _ if e.legacyNegativeIndex =>
        throw new Unsupported("array_insert with legacy negative indices is not supported")
      case IntegerLiteral(-1) => joined(array, item)
      case place =>
        Deferred(Native(
          "array_insert",
          e.dataType,
          Seq(array, Operand(place), item),
          EvalMode.ANSI))
    }
  }

  private def zip(e: ArraysZip): Term =
    if (e.children.isEmpty) throw new Unsupported("arrays_zip of nothing is not supported")
    else anyOrder(call("arrays_zip")(e))

  def elementsOf(array: Expression): DataType = array.dataType.asInstanceOf[ArrayType].elementType

  /** The type of a map's entries, as an array. */
  def entriesOf(map: DataType): DataType = MapEntries(Literal(null, map)).dataType

  /** The engine leaves negative zeros to Spark. */
  private def comparing(element: DataType)(term: EvalMode => Term): Term =
    if (Types.holdsFloats(element)) Deferred(term(EvalMode.ANSI)) else term(EvalMode.LEGACY)

  private def set(function: String)(e: Expression): Term =
    comparing(elementsOf(e.children.head))(call(function, _)(e))

  /** Spark tells the zeros apart only in some arrays of plain floats. Other sorts are stable. */
  private def sort(e: SortArray): Term = {
    val ascends = e.ascendingOrder match {
      case Literal(ascends: Boolean, _) => ascends
      case _ => throw new Unsupported("sort_array needs a literal direction")
    }
    elementsOf(e.base) match {
      case FloatType | DoubleType =>
        val sorted = Native("array_sort", e.dataType, Seq(Operand(e.base)), EvalMode.ANSI)
        Deferred(if (ascends) sorted else Native("array_reverse", e.dataType, Seq(sorted)))
      case _ if ascends => each(e.base, e.dataType, "sort_by")(identity)
      case _ => each(e.base, e.dataType, "sort_by_descending")(identity)
    }
  }

  def each(
      array: Expression,
      result: DataType,
      function: String = "array_transform")(body: Expression => Expression): Term = {
    val element = BoundReference(0, elementsOf(array), nullable = true)
    val lambda = Lambda(Seq(element.dataType, IntegerType), body(element))
    Native(function, result, Seq(Operand(array), lambda))
  }

  /** The type of a map's keys (part 0) or values (part 1), as an array. */
  private def partType(map: Expression, part: Int) = {
    val types = map.dataType.asInstanceOf[MapType]
    ArrayType(if (part == 0) types.keyType else types.valueType)
  }

  private def arrayOf(items: Seq[Expression], map: Expression, part: Int): Term =
    Native("array", partType(map, part), items.map(Operand))

  private def isSimpleKey(key: DataType) =
    RowOrdering.isOrderable(key) && !(Types.isPacked(key) && Types.holdsFloats(key))

  /** A call that makes maps with new keys, and leaves the errors in those to Spark. */
  def checkedMap(e: Expression, function: String, arguments: Term*): Term =
    if (!isSimpleKey(partType(e, 0).elementType)) {
      throw new Unsupported("making a map with such keys is not supported")
    } else {
      val lastWins = SQLConf.get.getConf(SQLConf.MAP_KEY_DEDUP_POLICY).toString == "LAST_WIN"
      val name = if (lastWins) s"${function}_last_wins" else function
      Deferred(Native(name, e.dataType, arguments, EvalMode.ANSI))
    }

  /** The delimiters are regular expressions, though seldom more than a character. */
  private def stringToMap(e: StringToMap): Term = {
    val delimiters = Seq(e.pairDelim, e.keyValueDelim).flatMap { delimiter =>
      JavaRegex(Terms.literalText(delimiter, "a delimiter of str_to_map")).plainText
        .filter(_.nonEmpty).map(Terms.constant)
    }
    val entries =
      if (delimiters.size == 2) {
        Native("split_pairs", entriesOf(e.dataType), Operand(e.text) +: delimiters)
      } else {
        each(StringSplit(e.text, e.pairDelim, Literal(-1)), entriesOf(e.dataType)) { pair =>
          val parts = StringSplit(pair, e.keyValueDelim, Literal(2))
          CreateStruct.create(Seq(0, 1).map(i => GetArrayItem(parts, Literal(i), false)))
        }
      }
    checkedMap(e, "map_from_entries", entries)
  }

  private def map(e: Expression, keys: Term, values: Term): Term =
    checkedMap(e, "map_from_arrays", keys, values)

  private def mapConcat(e: MapConcat): Term = {
    def part(index: Int, of: Expression => Expression) =
      Native("array_concat", partType(e, index), e.children.map(of).map(Operand))
    if (e.children.isEmpty) throw new Unsupported("map_concat of nothing is not supported")
    map(e, part(0, MapKeys), part(1, MapValues))
  }
}
