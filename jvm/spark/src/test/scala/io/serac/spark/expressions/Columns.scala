package io.serac.spark.expressions

import java.nio.file.Files

import scala.jdk.CollectionConverters._
import scala.util.Random

import org.apache.spark.sql.{AnalysisException, SparkSession}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.{ConstantFolding, ReplaceExpressions}
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, Project}
import org.apache.spark.sql.catalyst.util.ArrayData
import org.apache.spark.sql.types.{ArrayType, DataType}

import io.serac.spark.support.{OlderHost, TestSession, TestVersion}

final case class Column(dataType: DataType, values: IndexedSeq[Any])

/** An expression over some columns, and the rows to try it on. */
final case class Trial(expression: Expression, input: Seq[Attribute], rows: IndexedSeq[InternalRow])

/** The named columns that expressions can use. */
final case class Columns(spark: SparkSession, byName: Map[String, Column]) {

  /** Adds `name = a, b, ...`, unless an older host cannot. */
  def define(definition: String): Columns =
    try withColumn(definition)
    catch { case _: AnalysisException if OlderHost.isRunning => this }

  private def withColumn(definition: String): Columns = {
    val (name, values) = definition.span(_ != '=')
    val array = resolve(spark.sessionState.sqlParser.parseExpression(s"array(${values.tail})"), Nil)
    val element = array.dataType.asInstanceOf[ArrayType].elementType
    val column = Column(element, array.eval().asInstanceOf[ArrayData].toSeq[Any](element).toVector)
    copy(byName = byName + (name.trim -> column))
  }

  def trial(sql: String, mostRows: Int = 2000): Trial = {
    val parsed = spark.sessionState.sqlParser.parseExpression(sql)
    val names = parsed.collect {
      case name: UnresolvedAttribute => name.nameParts.head
      case name: UnresolvedNamedLambdaVariable => name.nameParts.head
    }.distinct
    val named = names.flatMap { name =>
      byName.get(name).orElse(byName.get(name.replaceFirst("\\d$", ""))).map(name -> _)
    }
    val input = named.map { case (name, column) => AttributeReference(name, column.dataType)() }
    val types = input.map(_.dataType)
    val toUnsafe = InterpretedUnsafeProjection.createProjection(input.indices.map { i =>
      BoundReference(i, types(i), nullable = true)
    })
    val rows = combinations(named.map(_._2.values), mostRows)
    Trial(resolve(parsed, input), input, rows.map(row => toUnsafe(InternalRow(row: _*)).copy()))
  }

  private def combinations(columns: Seq[IndexedSeq[Any]], most: Int): IndexedSeq[Seq[Any]] =
    if (columns.map(_.size.toDouble).product <= most) {
      columns.foldLeft(Vector(Seq.empty[Any]))((rows, next) => rows.flatMap(r => next.map(r :+ _)))
    } else {
      val random = new Random(1)
      Vector.fill(most)(columns.map(values => values(random.nextInt(values.size))))
    }

  /** As the planner would see it, but for rewrites that are only shortcuts. */
  private def resolve(e: Expression, input: Seq[Attribute]): Expression = {
    val analyzer = spark.sessionState.analyzer
    val analyzed = analyzer.execute(Project(Seq(Alias(e, "value")()), LocalRelation(input)))
    analyzer.checkAnalysis(analyzed)
    val inlined = ReplaceExpressions(
      analyzed).transformAllExpressionsWithPruning(_ => true)(TestVersion.inlineCommonParts)
    ConstantFolding(inlined).expressions.head.children.head
  }
}

object Columns {
  val Folder = TestSession.Root.resolve("tests/expressions")

  /** Those of columns.sql. */
  def standard(spark: SparkSession, edit: String => String = identity): Columns =
    Files.readAllLines(Folder.resolve("columns.sql")).asScala
      .collect { case line if line.startsWith("LET ") => edit(line.stripPrefix("LET ")) }
      .foldLeft(Columns(spark, Map.empty))(_.define(_))
}
