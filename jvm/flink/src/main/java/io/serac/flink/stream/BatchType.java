package io.serac.flink.stream;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** The type of a stream between native operators, whose records are batches or single rows. */
public final class BatchType extends GenericTypeInfo<Object> {
  private static final long serialVersionUID = 1L;

  private final RowType rows;

  public BatchType(RowType rows) {
    super(Object.class);
    this.rows = rows;
  }

  @Override
  public TypeSerializer<Object> createSerializer(SerializerConfig config) {
    return new BatchSerializer(new RowDataSerializer(rows));
  }

  @Override
  public String toString() {
    return "batches of " + rows.asSummaryString();
  }
}
