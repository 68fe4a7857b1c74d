package io.serac.flink;

import java.io.Serializable;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.util.Collector;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;

/** Chooses the tables and branches of each record, for {@link SeracDynamicSink}. */
@FunctionalInterface
public interface Router<T> extends Serializable {
  /** Called once in each task, before the first record. */
  default void open(OpenContext context) throws Exception {}

  /** Called for every record. The names belong to the task. */
  void route(T record, TableNames names, Collector<DynamicRecord> out) throws Exception;
}
