package io.serac.spark.expressions

import java.lang.reflect.{InvocationHandler, Proxy}

import scala.collection.compat._
import scala.jdk.CollectionConverters._
import scala.util.{Failure, Success, Try, Using}

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.serac.core.{EngineException, Host, NativeObject, NativeTask}
import io.serac.proto
import io.serac.spark.stage.Rows

/** Evaluates one expression in the engine, with no query and no task. */
final class EngineRows(e: Expression, input: Seq[Attribute]) extends AutoCloseable {
  private val serializer = new ExpressionSerializer(SQLConf.get, resolveSubqueries = true)
  private val plan = {
    val source = proto.Source.newBuilder.setInput(0)
      .addAllTypes(input.map(column => Types.toProto(column.dataType)).asJava)
    val root = proto.Node.newBuilder
      .addChildren(proto.Node.newBuilder.setRowSource(source))
      .setProject(proto.Project.newBuilder.addExpressions(serializer(e, input)))
    NativeObject.parsePlan(proto.Plan.newBuilder.setRoot(
      root).addAllSubexpressions(serializer.subexpressions).setBatchRows(100).build.toByteArray)
  }
  private val evaluator = new HostEvaluator(serializer.hostExpressions)

  /** How many batches Spark has evaluated something for. */
  var hostCalls: Int = 0

  /** Gives `read` each row's result in turn. Starts again after a row that fails. */
  def evaluate[T](rows: IndexedSeq[InternalRow])(read: InternalRow => T): IndexedSeq[Try[T]] = {
    val results = collection.mutable.ArrayBuffer.empty[Try[T]]
    var reach = rows.size
    while (results.size < rows.size) {
      val slice = rows.slice(results.size, results.size + reach)
      Using.resource(new NativeTask(plan, host(slice), Nil.asJava)) { task =>
        try {
          Iterator.continually(task.nextBatch()).takeWhile(_ != 0L).foreach { address =>
            results ++= batch(address).rowIterator.asScala.map(row => Success(read(row)))
          }
          reach *= 2
        } catch {
          case error: EngineException if error.kind == EngineException.Kind.VALUE =>
            results += Failure(evaluator.exception(error.hostExpression, error.operands))
            reach = 8
        }
      }
    }
    results.toIndexedSeq
  }

  private def batch(address: Long): ColumnarBatch =
    io.serac.spark.stage.ArrowBatches(address, Array[DataType](e.dataType))

  private def host(rows: Seq[InternalRow]): Host = {
    val chunks = Rows.toChunks(rows.iterator, input.map(_.dataType).toArray)
    Proxy.newProxyInstance(
      getClass.getClassLoader,
      Array(classOf[Host]),
      (proxy, method, arguments) =>
        (method.getName, arguments) match {
          case _ if method.isDefault =>
            InvocationHandler.invokeDefault(proxy, method, arguments: _*)
          case ("reserve", Array(bytes)) => bytes
          case ("nextChunk", _) => chunks.nextOption().orNull
          case ("evaluate", Array(hostExpression: Integer, bytes: Array[Byte])) =>
            hostCalls += 1
            evaluator.evaluate(hostExpression, bytes)
          case _ => null
        }
    ).asInstanceOf[Host]
  }

  override def close(): Unit = plan.close()
}
