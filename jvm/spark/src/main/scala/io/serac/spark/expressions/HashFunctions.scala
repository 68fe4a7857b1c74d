package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{EvalMode => _, _}

/** Hashes, checksums and digests. */
private object HashFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[Murmur3Hash]("hash")(e => seeded("hash", Literal(e.seed), e)),
    row[XxHash64]("xxhash64")(e => seeded("xxhash64", Literal(e.seed), e)),
    row[Crc32]("crc32")(call("crc32")),
    row[Md5]("md5")(call("md5")),
    row[Sha1]("sha1", "sha")(call("sha1")),
    row[Sha2]("sha2")(call("sha2"))
  )

  private def seeded(function: String, seed: Literal, e: Expression): Term =
    Native(function, e.dataType, (seed +: e.children).map(Operand))
}
