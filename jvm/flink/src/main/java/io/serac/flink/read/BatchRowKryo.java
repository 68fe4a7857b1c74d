package io.serac.flink.read;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/**
 * Sends and copies a view as a row of its own. A stream typed by {@code
 * TypeInformation.of(RowData.class)} goes through Kryo, which would take the whole batch along with
 * each row.
 */
public final class BatchRowKryo extends Serializer<RowData> {
  @Override
  public void write(Kryo kryo, Output output, RowData row) {
    kryo.writeObject(output, copy(kryo, row));
  }

  @Override
  public RowData read(Kryo kryo, Input input, Class<? extends RowData> type) {
    return kryo.readObject(input, GenericRowData.class);
  }

  @Override
  public RowData copy(Kryo kryo, RowData row) {
    return ((BatchRow) row).toGeneric();
  }
}
