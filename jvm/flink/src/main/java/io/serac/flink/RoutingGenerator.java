package io.serac.flink;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.util.Collector;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;

/** Runs a {@link Router} where Iceberg expects a generator. */
public final class RoutingGenerator<T> implements DynamicRecordGenerator<T> {
  private static final long serialVersionUID = 1L;

  private final Router<T> router;
  private transient TableNames names;

  public RoutingGenerator(Router<T> router) {
    this.router = router;
  }

  @Override
  public void open(OpenContext context) throws Exception {
    names = new TableNames();
    router.open(context);
  }

  @Override
  public void generate(T record, Collector<DynamicRecord> out) throws Exception {
    router.route(record, names, out);
  }
}
