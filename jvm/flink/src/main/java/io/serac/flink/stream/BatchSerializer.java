package io.serac.flink.stream;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/**
 * For a stream of batches and single rows. Those are written as Flink writes them, so records in
 * flight in a stock job's checkpoint can be read. A batch starts with a negative number instead.
 */
final class BatchSerializer extends TypeSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final RowDataSerializer rows;

  BatchSerializer(RowDataSerializer rows) {
    this.rows = rows;
  }

  @Override
  public void serialize(Object record, DataOutputView target) throws IOException {
    if (!(record instanceof Batch batch)) {
      rows.serialize((RowData) record, target);
      return;
    }
    Batch piece = batch.piece != null ? batch.piece : batch.round == 0 ? batch : Batch.EMPTY;
    batch.piece = null;
    batch.hasLeftTask = true;
    target.writeInt(~piece.count());
    target.writeInt(piece.size);
    target.write(piece.bytes, piece.offset, piece.size);
  }

  @Override
  public Object deserialize(DataInputView source) throws IOException {
    int header = source.readInt();
    byte[] bytes = new byte[header < 0 ? source.readInt() : header];
    source.readFully(bytes);
    return header < 0
        ? new Batch(bytes, 0, bytes.length, ~header)
        : Codec.row(bytes, 0, rows.getArity());
  }

  @Override
  public Object deserialize(Object reuse, DataInputView source) throws IOException {
    return deserialize(source);
  }

  @Override
  public Object copy(Object record) {
    return record instanceof RowData row ? rows.copy(row) : record;
  }

  @Override
  public Object copy(Object record, Object reuse) {
    return copy(record);
  }

  @Override
  public void copy(DataInputView source, DataOutputView target) throws IOException {
    serialize(deserialize(source), target);
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new BatchSerializer((RowDataSerializer) rows.duplicate());
  }

  @Override
  public Object createInstance() {
    return rows.createInstance();
  }

  @Override
  public boolean isImmutableType() {
    return false;
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public TypeSerializerSnapshot<Object> snapshotConfiguration() {
    throw new UnsupportedOperationException("batches are never state");
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof BatchSerializer serializer && rows.equals(serializer.rows);
  }

  @Override
  public int hashCode() {
    return rows.hashCode();
  }
}
