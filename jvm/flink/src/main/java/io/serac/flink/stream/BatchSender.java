package io.serac.flink.stream;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.metrics.groups.InternalOperatorMetricGroup;
import org.apache.flink.util.function.RunnableWithException;

/** Emits a batch in as many rounds as it takes, and makes Flink's metrics count its rows. */
public final class BatchSender {
  private final Counter operatorRows;
  private final Counter taskRows;

  public BatchSender(OperatorMetricGroup metrics) {
    operatorRows = metrics.getIOMetricGroup().getNumRecordsOutCounter();
    taskRows =
        ((InternalOperatorMetricGroup) metrics).getTaskIOMetricGroup().getNumRecordsOutCounter();
  }

  public void send(Batch batch, RunnableWithException emit) throws Exception {
    do {
      batch.needsAnotherRound = false;
      emit.run();
      batch.round++;
    } while (batch.needsAnotherRound);
    int uncounted = batch.count() - batch.round;
    operatorRows.inc(uncounted);
    taskRows.inc(batch.hasLeftTask ? uncounted : 0);
  }
}
