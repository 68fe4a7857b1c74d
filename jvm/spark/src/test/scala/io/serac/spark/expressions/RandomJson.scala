package io.serac.spark.expressions

import scala.util.Random

/** Random types, and documents that nearly suit them. */
final class RandomJson(random: Random) {

  /** A type's name, and a source of values for it. */
  final class Shape(val name: String, suiting: => String) {
    def draw(): String = random.nextInt(24) match {
      case 0 => "null"
      case 1 => shape(1).draw()
      case _ => suiting
    }
  }

  private def pick[T](choices: T*) = choices(random.nextInt(choices.size))
  private def some(part: => String) = Seq.fill(random.nextInt(4))(part)

  private def scalar(): Shape = pick(
    new Shape("BOOLEAN", pick("true", "false")),
    new Shape("INT", s"${random.nextLong() >> (28 + random.nextInt(36))}"),
    new Shape("BIGINT", s"${random.nextLong() >> random.nextInt(64)}"),
    new Shape(pick("DOUBLE", "FLOAT"), s"${random.nextGaussian() * pick(1e-4, 1, 1e5, 1e9)}"),
    new Shape("DECIMAL(6,2)", s"${random.nextInt(20000)}.${random.nextInt(1000)}"),
    new Shape(
      "STRING",
      some(pick("x" * 15, "é", "😀", "\\n", "\\\"", "}")).mkString("\"", "", "\"")),
    new Shape(pick("DATE", "TIMESTAMP"), s""""2024-02-${random.nextInt(31)}T01:02:03Z"""")
  )

  def struct(depth: Int): Shape = {
    val fields = Seq("a", "b", "a_much_longer_name").map(_ -> shape(depth - 1))
    def members = random.shuffle(fields :+ ("z" -> shape(1))).drop(random.nextInt(2))
    new Shape(
      fields.map { case (name, field) => s"$name: ${field.name}" }.mkString("STRUCT<", ",", ">"),
      members.map { case (name, field) => s""""$name":${field.draw()}""" }
        .mkString("{", pick(",", " , "), "}")
    )
  }

  def nested(depth: Int): Shape = {
    lazy val inner = shape(depth - 1)
    def entry = s""""${random.alphanumeric.head}": ${inner.draw()}"""
    random.nextInt(4) match {
      case 0 => new Shape(s"ARRAY<${inner.name}>", some(inner.draw()).mkString("[", ",", "]"))
      case 1 => new Shape(s"MAP<STRING,${inner.name}>", some(entry).mkString("{", ",", "}"))
      case _ => struct(depth)
    }
  }

  private def shape(depth: Int): Shape =
    if (depth > 0 && random.nextBoolean()) nested(depth) else scalar()

  def damaged(json: String): String = random.nextInt(4) match {
    case 0 => json.take(random.nextInt(json.length))
    case 1 =>
      val inserted = pick("", ",", ":", "]", "}", "{", "\"", "'", "\\", "0", "-", "e", "N", "\n")
      json.patch(random.nextInt(json.length), inserted, random.nextInt(2))
    case _ => json
  }
}
