package io.serac.spark.support

/** Rows of every type that both versions of Spark store, with edge values, runs and nulls. */
object EveryType {
  private def parsed(name: String, texts: String*) = texts.map(text => s"CAST('$text' AS $name)")

  private val instants = Seq(
    "1969-12-31 23:59:59.999999",
    "1970-01-01 00:00:00",
    "1901-03-01 12:00:00.000001",
    "9999-12-31 23:59:59.999999")

  private val columns: Seq[(String, Seq[String])] = Seq(
    "flag" -> Seq("true", "false"),
    "tiny" -> parsed("TINYINT", "-128", "127", "-1"),
    "short" -> parsed("SMALLINT", "-32768", "32767", "-1", "0"),
    "i" -> parsed("INT", "-2147483648", "2147483647", "-1", "0", "-10"),
    "l" -> parsed("BIGINT", "-9223372036854775808", "9223372036854775807", "-7", "34"),
    "falling" -> Seq("-id * 1000000007"),
    "f" -> parsed("FLOAT", "NaN", "-0.0", "0.0", "-1.5"),
    "d" -> (parsed("DOUBLE", "NaN", "0.0", "-0.0", "-Infinity") :+ "id / 7D"),
    "small" -> parsed("DECIMAL(9,2)", "-0.01", "9999999.99", "-1.28", "0"),
    "medium" -> parsed("DECIMAL(18,8)", "-1234567890.5", "0.00000001", "1.28"),
    "roomy" -> parsed("DECIMAL(30,2)", "-5.5", "7"),
    "wide" -> parsed("DECIMAL(38,4)", "-1" + "0" * 30, "9" * 34, "-0.0129", "5"),
    "day" -> parsed("DATE", "1969-12-31", "1970-01-01", "1600-01-01", "2024-02-29"),
    "ts" -> parsed("TIMESTAMP", instants: _*),
    "ntz" -> parsed("TIMESTAMP_NTZ", instants.reverse: _*),
    "months" -> Seq("INTERVAL '-1-2' YEAR TO MONTH"),
    "span" -> Seq("INTERVAL '1 02:03:04.5' DAY TO SECOND"),
    "text" -> Seq("''", "'a/b=c d%+'", "'ééééééééé€€€€€€€😀😀'", "'null'"),
    "unique" -> Seq("concat('a text that is rather long, number ', id)", "string(id)"),
    "bytes" -> Seq("X''", "X'7F80'", s"X'${"FF" * 17}'"),
    "s" -> Seq(
      "named_struct('n', id, 'inner', named_struct('at', timestamp_seconds(id), 'b', 1Y))",
      "named_struct('n', null, 'inner', null)"),
    "list" -> Seq("array(1.0F, float('NaN'), null)", "array()"),
    "lists" -> Seq("array(array(date'2020-01-01'), null, array())"),
    "pairs" -> Seq("map('k', named_struct('n', 1), string(id), null)", "map()")
  )

  /** `id`, which is never null, a constant, a column of nulls, and then the others. */
  def query(rows: Int, partitions: Int): String = {
    val values = columns.map { case (name, values) =>
      s"get(array(${values.mkString(", ")}), int(id % ${values.size + 1})) $name"
    }
    s"""SELECT id, 'same' constant, string(null) absent, ${values.mkString(", ")}
      FROM range(0, $rows, 1, $partitions)"""
  }
}
