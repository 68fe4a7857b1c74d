package io.serac.flink.read;

import com.esotericsoftware.kryo.DefaultSerializer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;

/** A view of one row of a batch. It is never reused. */
@DefaultSerializer(BatchRowKryo.class)
final class BatchRow implements RowData {
  private final Column[] columns;
  private final int row;
  private RowKind kind = RowKind.INSERT;

  BatchRow(Column[] columns, int row) {
    this.columns = columns;
    this.row = row;
  }

  GenericRowData toGeneric() {
    GenericRowData copy = new GenericRowData(kind, columns.length);
    for (int i = 0; i < columns.length; i++) {
      copy.setField(i, columns[i].get(row));
    }
    return copy;
  }

  @Override
  public void setRowKind(RowKind newKind) {
    kind = newKind;
  }

  @Override
  public <T> RawValueData<T> getRawValue(int position) {
    throw new UnsupportedOperationException("Iceberg has no raw values");
  }

  @Override
  public Variant getVariant(int position) {
    throw new UnsupportedOperationException("a scan of variants is left to Iceberg");
  }

  @Override
  public RowKind getRowKind() {
    return kind;
  }

  @Override
  public int getArity() {
    return columns.length;
  }

  @Override
  public boolean isNullAt(int position) {
    return columns[position].isNull(row);
  }

  @Override
  public boolean getBoolean(int position) {
    return columns[position].booleanAt(row);
  }

  @Override
  public byte getByte(int position) {
    return (byte) getInt(position);
  }

  @Override
  public short getShort(int position) {
    return (short) getInt(position);
  }

  @Override
  public int getInt(int position) {
    return columns[position].intAt(row);
  }

  @Override
  public long getLong(int position) {
    return columns[position].longAt(row);
  }

  @Override
  public float getFloat(int position) {
    return Float.intBitsToFloat(getInt(position));
  }

  @Override
  public double getDouble(int position) {
    return Double.longBitsToDouble(getLong(position));
  }

  @Override
  public StringData getString(int position) {
    return columns[position].stringAt(row);
  }

  @Override
  public DecimalData getDecimal(int position, int precision, int scale) {
    return columns[position].decimalAt(row);
  }

  @Override
  public TimestampData getTimestamp(int position, int precision) {
    return columns[position].timestampAt(row);
  }

  @Override
  public byte[] getBinary(int position) {
    return columns[position].binaryAt(row);
  }

  @Override
  public ArrayData getArray(int position) {
    return (ArrayData) columns[position].get(row);
  }

  @Override
  public MapData getMap(int position) {
    return (MapData) columns[position].get(row);
  }

  @Override
  public RowData getRow(int position, int fieldCount) {
    return (RowData) columns[position].get(row);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof BatchRow view && toGeneric().equals(view.toGeneric());
  }

  @Override
  public int hashCode() {
    return toGeneric().hashCode();
  }

  @Override
  public String toString() {
    return toGeneric().toString();
  }
}
