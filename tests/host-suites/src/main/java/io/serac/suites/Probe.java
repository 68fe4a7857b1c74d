package io.serac.suites;

import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import scala.jdk.javaapi.OptionConverters;

/** Notices the stages that run in the engine. */
public final class Probe extends SparkListener {
  private static final long LISTENER_WAIT_MILLIS = 60_000;
  private static final AtomicBoolean RAN_NATIVELY = new AtomicBoolean();

  /** Whether there has been such a stage since the last call. */
  static boolean takeRanNatively() {
    activeContext().ifPresent(Probe::awaitListeners);
    return RAN_NATIVELY.getAndSet(false);
  }

  static Optional<SparkContext> activeContext() {
    return OptionConverters.toJava(SparkContext$.MODULE$.getActive());
  }

  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted event) {
    if (event.stageInfo().rddInfos().exists(rdd -> rdd.name().contains("StageRDD"))) {
      RAN_NATIVELY.set(true);
    }
  }

  private static void awaitListeners(SparkContext context) {
    try {
      context.listenerBus().waitUntilEmpty(LISTENER_WAIT_MILLIS);
    } catch (TimeoutException timeout) {
      throw new IllegalStateException(timeout);
    }
  }
}
