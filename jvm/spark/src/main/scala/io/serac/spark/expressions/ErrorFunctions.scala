package io.serac.spark.expressions

import org.apache.spark.sql.catalyst.expressions.{RaiseError, TryEval}
import org.apache.spark.sql.internal.SQLConf

/** Raising errors and catching them. Both are Spark's work, but only on the rows that have one. */
private object ErrorFunctions extends Family {
  override val rows: Seq[FunctionRow] = Seq(
    row[RaiseError]("raise_error", "assert_true")(Terms.askSpark),
    row[TryEval]("try_to_binary") { e =>
      Functions.hostReasons(e.child, SQLConf.get).foreach(reason => throw new Unsupported(reason))
      Deferred(Operand(e.child))
    }
  )
}
