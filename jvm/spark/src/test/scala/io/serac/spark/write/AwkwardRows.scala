package io.serac.spark.write

import org.apache.iceberg.Schema
import org.apache.iceberg.spark.Spark3Util
import org.apache.iceberg.types.Types
import org.apache.spark.sql.SparkSession

import io.serac.spark.support.TestSession

/** A table with a column of every type, whose values lie at the edges of bounds and transforms. */
private object AwkwardRows {
  private def typed(name: String, values: String*) = values.map(value => s"CAST($value AS $name)")

  private def parsed(name: String, texts: String*) = typed(name, texts.map(text => s"'$text'"): _*)

  private val instants = Seq(
    "1969-12-31 23:59:59.999999",
    "1970-01-01 00:00:00",
    "1969-12-31 23:00:00.999999",
    "1500-03-01 12:00:00",
    "9999-12-31 23:59:59.999999")

  private val lastCharacter = "CAST(X'F48FBFBF' AS STRING)"

  private val columns: Seq[(String, Seq[String])] = Seq(
    "flag" -> Seq("true", "false"),
    "i" -> typed("INT", "-2147483648", "2147483647", "-1", "0", "-10"),
    "l" -> typed("BIGINT", "-9223372036854775808", "9223372036854775807", "-7", "34"),
    "f" -> parsed("FLOAT", "NaN", "-0.0", "0.0"),
    "d" -> parsed("DOUBLE", "NaN", "0.0", "-0.0", "-Infinity", "1e21"),
    "only_nan" -> parsed("DOUBLE", "NaN"),
    "small" -> parsed("DECIMAL(9,2)", "-0.01", "9999999.99", "-1.28", "0"),
    "medium" -> parsed("DECIMAL(18,8)", "-1234567890.5", "0.00000001", "1.28"),
    "wide" -> parsed("DECIMAL(38,4)", "-1" + "0" * 30, "9" * 34, "-0.0129", "5"),
    "day" -> parsed("DATE", "1969-12-31", "1970-01-01", "0001-01-01", "2024-02-29", "1969-01-01"),
    "ts" -> parsed("TIMESTAMP", instants: _*),
    "ntz" -> parsed("TIMESTAMP_NTZ", instants.reverse: _*),
    "text" ->
      Seq("''", "'a/b=c d%+'", "'ééééééééé€€€€€€€😀😀'", "'null'", "CAST(X'41FF42' AS STRING)"),
    "highest" -> Seq(s"repeat($lastCharacter, 17)", "repeat('a', 17)"),
    "`odd name.1`" -> Seq(s"'ab' || repeat($lastCharacter, 15)", "'aa'"),
    "bytes" -> Seq("X''", "X'7F80'", s"X'${"FF" * 17}'", "X'00'"),
    "uuid" -> Seq(
      "'F79C3E09-677C-4BBD-A479-3F349CB785E7'",
      "'f79c3e09-677c-4bbd-a479-3f349cb785e7'",
      "'0-0-0-0-1'"),
    "fixed" -> Seq("X'FFFFFF'", "X'000102'"),
    "s" -> Seq(
      "named_struct('real', 1.5D, 'inner', named_struct('n', -5, 'text', repeat('z', 20)))",
      "named_struct('real', double('NaN'), 'inner', null)",
      "named_struct('real', null, 'inner', named_struct('n', null, 'text', 'q'))"
    ),
    "unknown" -> Seq("null"),
    "list" -> Seq("array(1.0F, float('NaN'), null)", "array()"),
    "pairs" -> Seq("map('k', named_struct('n', 1), 'l', null)"),
    "v" -> Seq("parse_json('{\"a\": 1}')", "parse_json('null')")
  )

  /** Creates the table `awkward`, of one file, and returns its schema. */
  def create(spark: SparkSession): Schema = {
    val values = columns.map { case (name, values) =>
      s"get(array(${values.mkString(", ")}), int(id % ${values.size + 1})) $name" // some are null
    }
    val query = s"SELECT id, ${values.mkString(", ")} FROM range(0, 6, 1, 1)"
    TestSession.setUp(
      spark,
      s"CREATE TABLE awkward USING iceberg TBLPROPERTIES ('format-version' = '3') AS $query LIMIT 0")
    val table = Spark3Util.loadIcebergTable(spark, "ice.db.awkward")
    table.updateSchema.deleteColumn("uuid").deleteColumn("fixed").commit()
    table.updateSchema
      .addColumn("uuid", Types.UUIDType.get)
      .addColumn("fixed", Types.FixedType.ofLength(3))
      .commit()
    TestSession.setUp(spark, s"INSERT INTO awkward BY NAME $query")
    table.schema
  }
}
