package io.serac.spark.expressions

/** Gathers the functions of strings and binaries, and the hashes. */
private object TextFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    StringFunctions,
    LetterCaseFunctions,
    SearchFunctions,
    RegexFunctions,
    EncodingFunctions,
    FormatFunctions,
    JsonFunctions,
    CsvFunctions,
    VersionFunctions.Text,
    HashFunctions,
    TransformFunctions,
    ZOrderFunctions
  ).flatMap(_.rows)
}
