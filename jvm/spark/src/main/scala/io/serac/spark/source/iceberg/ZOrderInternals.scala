package io.serac.spark.source.iceberg

import scala.collection.compat._

import org.apache.spark.sql.catalyst.expressions.ScalaUDF

import io.serac.spark.source.iceberg.Members.{field, read}

/** Reads the options of a z-order compaction, which only its UDFs' closures hold. */
private[spark] object ZOrderInternals {
  private val Owner = "org.apache.iceberg.spark.actions.SparkZOrderUDF"

  /** What a string or binary contributes to a key, and the key's whole size. */
  final case class Sizes(textBytes: Int, keyBytes: Int)

  /** None for any UDF but the one with which a known version of Iceberg interleaves a key. */
  def sizesOf(udf: ScalaUDF): Option[Sizes] =
    Option.when(udf.name == "INTERLEAVE_BYTES")(udf.function).flatMap(ownerOf)
      .filter(_ => IcebergRelease.running.mismatch.isEmpty)
      .map(owner => Sizes(field[Int](owner, "varTypeSize"), field[Int](owner, "totalOutputBytes")))

  /** Spark's lambda captures Iceberg's, which captures its owner. */
  private def ownerOf(captured: AnyRef): Option[AnyRef] = captured.getClass match {
    case owner if owner.getName == Owner => Some(captured)
    case lambda if lambda.isSynthetic =>
      lambda.getDeclaredFields.headOption.flatMap(first => Option(read[AnyRef](first, captured)))
        .flatMap(ownerOf)
    case _ => None
  }
}
