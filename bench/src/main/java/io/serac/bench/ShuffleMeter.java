package io.serac.bench;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Adds up the shuffle bytes that tasks report having written. */
final class ShuffleMeter extends SparkListener {
  private final SparkContext context;
  private final AtomicLong bytes = new AtomicLong();

  private ShuffleMeter(SparkContext context) {
    this.context = context;
  }

  static ShuffleMeter attach(SparkContext context) {
    ShuffleMeter meter = new ShuffleMeter(context);
    context.addSparkListener(meter);
    return meter;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    if (end.taskMetrics() != null) {
      bytes.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
    }
  }

  /** The total over all finished tasks, once Spark has delivered their events. */
  long bytesWritten() throws TimeoutException {
    context.listenerBus().waitUntilEmpty();
    return bytes.get();
  }
}
