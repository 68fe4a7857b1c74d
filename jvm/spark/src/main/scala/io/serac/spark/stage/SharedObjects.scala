package io.serac.spark.stage

import scala.collection.compat._
import scala.util.Using

import org.apache.spark.TaskContext
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.serac.Budget

import io.serac.core.{EngineException, NativeObject}
import io.serac.proto
import io.serac.spark.Settings
import io.serac.spark.expressions.HostEvaluator

/**
 * Gets a task the join tables, key filters and deletes that it reads, and hands `own` whatever must
 * be closed afterwards. If the executor has no memory for one, a table or filter is absent, and the
 * task loads deletes for itself. If it has none for position deletes either, each split reads its
 * own, through `host`.
 */
private final class SharedObjects(
    program: Program,
    task: TaskContext,
    host: SparkHost,
    own: AutoCloseable => Unit) {
  import SharedObjects.Wanted

  /** Builds what no other task is building before it waits, so that tasks share the work. */
  def obtain(deletes: Seq[SharedDeletes]): Seq[NativeObject] = {
    val wanted = program.shared.toSeq.map(exchanged) ++ deletes.map(deleted)
    wanted.zip(wanted.map(attempt(_, wait = false))).flatMap { case (shared, ready) =>
      ready.orElse(attempt(shared, wait = true))
    }
  }

  private def attempt(wanted: Wanted, wait: Boolean): Option[NativeObject] = {
    val shared = wanted.key.fold(Option(NativeObject.ABSENT)) { key =>
      def make() = unlessRefused(wanted.build(Budget.ofExecutor()))
      Option(ExecutorState.objects.lease(key, () => make(), wait)).map(owned(_).`object`)
    }
    shared.map(found => if (found == NativeObject.ABSENT) owned(wanted.alone()) else found)
  }

  private def exchanged(shared: SharedObject): Wanted = {
    def read(budget: Budget) = {
      val input = Map(0 -> shared.source.readAll(task))
      build(
        shared.build,
        new SparkHost(budget, input, Nil, new HostEvaluator(shared.hostExpressions)))
    }
    val isPrivate = !program.sharesObjects && shared.input.isEmpty // a join builds its own table
    Wanted(
      Option.when(program.sharesObjects)(shared.key),
      read,
      () => if (isPrivate) unlessRefused(read(Budget.ofTask(task))) else NativeObject.ABSENT)
  }

  private def deleted(deletes: SharedDeletes): Wanted = {
    val message = deletes.build.message
    val files = deletes.build.remote.map(_ -> program.files(deletes.input))
    def read(message: Array[Byte], budget: Budget) = {
      build(
        message,
        new SparkHost(budget, Map.empty, files, new HostEvaluator(program.hostExpressions)))
    }
    def alone(): NativeObject = {
      val parsed = proto.SharedBuild.parseFrom(message)
      def overcommitting(changed: proto.SharedBuild.Builder) = read(
        changed.setOvercommitBytes(Settings.Overcommit(SQLConf.get)).build().toByteArray,
        Budget.ofTask(task))
      def listed() = {
        host.addFiles(files)
        overcommitting(parsed.toBuilder.setDeletes(parsed.getDeletes.toBuilder.setOnlyListed(true)))
      }
      if (parsed.getDeletes.getGroup.getKeyIdsCount > 0) overcommitting(parsed.toBuilder)
      else {
        val loaded =
          Option.unless(deletes.build.cached)(unlessRefused(read(message, Budget.ofTask(task))))
        loaded.filter(_ != NativeObject.ABSENT).getOrElse(listed())
      }
    }
    Wanted(Option.when(deletes.build.cached)(deletes.key), read(message, _), () => alone())
  }

  private def build(message: Array[Byte], builder: SparkHost): NativeObject =
    Using.resource(builder) { _ =>
      Failures.translating(
        builder.evaluator,
        Some(task))(NativeObject.buildShared(message, builder))
    }

  private def unlessRefused(built: => NativeObject): NativeObject =
    try built
    catch {
      case failure: EngineException if failure.kind == EngineException.Kind.MEMORY =>
        NativeObject.ABSENT
    }

  private def owned[T <: AutoCloseable](resource: T): T = {
    own(resource)
    resource
  }
}

private object SharedObjects {

  /** `build` makes it for the executor. `alone` does without that, as it must without a key. */
  private final case class Wanted(
      key: Option[Any],
      build: Budget => NativeObject,
      alone: () => NativeObject)
}
