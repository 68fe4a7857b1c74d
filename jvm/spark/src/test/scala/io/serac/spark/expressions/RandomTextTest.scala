package io.serac.spark.expressions

import scala.collection.compat._
import scala.util.{Random, Try, Using}

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.ArrayData
import org.apache.spark.sql.types.StringType
import org.apache.spark.unsafe.types.UTF8String
import org.junit.jupiter.api.Assertions.{assertEquals, assertTrue}
import org.junit.jupiter.api.Test

/** Seeded random patterns and documents. The property `serac.rounds` asks for more of them. */
class RandomTextTest {
  private val rounds = Integer.getInteger("serac.rounds", 200).toInt
  private val random = new Random(rounds)
  private val text = AttributeReference("text", StringType)()

  private def pick(choices: String*) = choices(random.nextInt(choices.size))
  private def some(most: Int)(part: => String) = Seq.fill(random.nextInt(most + 1))(part)

  private def differences(e: Expression, values: Seq[String]): Seq[String] = {
    def show(value: Any) = value match {
      case array: ArrayData => array.toSeq[UTF8String](StringType).mkString("[", "¦", "]")
      case other => String.valueOf(other)
    }
    val rows = values.map(value => InternalRow(UTF8String.fromString(value))).toVector
    val bound = BindReferences.bindReference(e, Seq(text))
    val actual = Using.resource(new EngineRows(e, Seq(text))) {
      _.evaluate(rows)(row => show(if (row.isNullAt(0)) null else row.get(0, e.dataType)))
    }
    rows.lazyZip(actual).flatMap { (row, found) =>
      val expected = Try(show(bound.eval(row)))
      Option.when(expected.toOption != found.toOption)(s"$e on $row: $expected, not $found")
    }.take(1)
  }

  @Test
  def urlsAreTakenApartAsJavaDoes(): Unit = {
    def noise = some(3) {
      pick("a", "b1", "7", "255", "-", ".", ".", ":", "@", "/", "?", "#", "&", "k=", "_", "%41") +
        (if (random.nextInt(12) > 0) "" else pick("%", "[", "]", "é", " ", "|", "~", "+", "\u2028"))
    }.mkString
    def part(usual: String*) = if (random.nextInt(4) == 0) noise else pick(usual: _*)
    def url = part("http:", "a+b:", "") + part("//") + part("", "", "u:p@") +
      part("a.b", "a-1.", "1.2.3.4", "[::1]", "[1:2::3.4.5.6]") + part("", ":80") + noise
    val urls = Seq.fill(10 * rounds)(url)
    val parts = "HOST PATH QUERY REF PROTOCOL FILE AUTHORITY USERINFO".split(' ').map(Seq(_))
    (parts :+ Seq("QUERY", "k")).foreach { arguments =>
      val call = new ParseUrl(text +: arguments.map(Literal(_)), false) match {
        case e if classOf[RuntimeReplaceable].isInstance(e) =>
          e.asInstanceOf[RuntimeReplaceable].replacement
        case e => e
      }
      assertTrue(Functions.isNative(call))
      assertEquals(Nil, differences(call, urls))
    }
  }

  private def pattern(depth: Int): String = (branch(depth) +: some(1)(branch(depth))).mkString("|")

  private def branch(depth: Int): String = (piece(depth) +: some(2)(piece(depth))).mkString

  private def piece(depth: Int): String = random.nextInt(10) match {
    case 0 => pick("^", "$", "\\b", "\\B", "\\A", "\\z", "\\Z", "(?i)", "(?m)", "(?s)", "\\1", "")
    case 1 if depth > 0 => s"(?${pick("=", "!", "<=", "<!")}${pattern(depth - 1)})"
    case 2 | 3 if depth > 0 => s"(${pick("", "", "?:", "?>", "?i:")}${pattern(depth - 1)})$count"
    case 4 | 5 => pick(".", "\\s", "\\W", "\\w", "[^a]", "[a-é&&[^b]]", "\\p{Lu}", "\\P{So}") +
        count
    case _ => pick("a", "a", "b", "b", "B", "é", "😀", "\\n", "\\r", " ", "\\Qab\\E") + count
  }

  private def count: String =
    if (random.nextBoolean()) ""
    else pick("?", "*", "+", "{2}", "{1,2}", "{0,1}", "{2,}") + pick("", "", "?", "+")

  /** One rare character sends its whole batch to Spark, so those are tried apart. */
  @Test
  def regularExpressionsMatchAsInJava(): Unit = {
    val common = Seq("a", "a", "a", "b", "b", "A", "B", "é", "É", " ", "\n", "\r", "\u2028", "_")
    val tried = Seq.fill(rounds)(Literal(pattern(2))).map { regex =>
      random.nextInt(4) match {
        case 0 => RegExpExtract(text, regex, Literal(random.nextInt(2)))
        case 1 => RegExpExtractAll(text, regex, Literal(random.nextInt(3)))
        case 2 => RegExpReplace(text, regex, Literal("<$0>"), Literal(1 + random.nextInt(2)))
        case _ => StringSplit(text, regex, Literal(random.nextInt(4)))
      }
    }.filter(Functions.isNative)
    assertTrue(tried.size > rounds / 3, s"only ${tried.size} patterns are native")
    val faults = for {
      e <- tried
      alphabet <- Seq(common, common ++ Seq("😀", "😀", "𐐀"))
      fault <- differences(e, Seq.fill(40)(some(8)(pick(alphabet: _*)).mkString))
    } yield fault.replace("\n", "\\n").replace("\r", "\\r")
    assertEquals("", faults.sortBy(_.length).take(20).mkString("\n"))
  }

  private def document(depth: Int): String = random.nextInt(5) match {
    case 0 | 1 if depth > 0 => some(3)(document(depth - 1)).mkString("[", pick(",", " , "), "]")
    case 2 | 3 if depth > 0 =>
      some(3)(s"${pick("\"a\"", "'a'", "\"b\"", "\"\\u0061\"")}:${document(depth - 1)}")
        .mkString("{", ",", "}")
    case _ => pick("null", "true", "-0", "12", "1.50", "2e23", "\"é😀\\n\"", "'\"['", "\"\"")
  }

  private def damaged(json: String): String = {
    val inserted = pick("", "", ",", ":", "]", "}", "\"", "\\", "0", "-", ".", "e", " ", "\u0000")
    json.patch(random.nextInt(json.length), inserted, random.nextInt(2))
  }

  @Test
  def jsonIsReadAsJacksonReadsIt(): Unit = {
    val documents = Seq.fill(200)(document(4)).flatMap(json => Seq(json, damaged(json)))
    val tried = Seq.fill(rounds / 5)(some(4)(pick(".a", ".a", "['b']", "[0]", "[1]", "[*]", "[*]")))
      .distinct.map(steps => GetJsonObject(text, Literal(steps.mkString("$", "", "")))) ++
      Seq[Expression](LengthOfJsonArray(text), JsonObjectKeys(text)).map {
        case rewritten: RuntimeReplaceable => rewritten.replacement
        case other => other
      }
    assertTrue(tried.forall(Functions.isNative))
    val faults = tried.flatMap(differences(_, documents))
    assertEquals("", faults.sortBy(_.length).take(20).mkString("\n"))
  }
}
