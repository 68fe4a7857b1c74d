package io.serac.flink.stream;

import io.serac.flink.runtime.Unsupported;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/** The keyed state of Flink's own operator, whichever backend holds it. */
final class Backend {
  private static final int ABSENT = -1;

  private final AbstractStreamOperator<?> stock;
  private final int keyArity;
  private final List<StockState.Access> states = new ArrayList<>();
  private byte[] selected;

  Backend(AbstractStreamOperator<?> stock, int keyArity) {
    this.stock = stock;
    this.keyArity = keyArity;
  }

  /** Gives a state the next number. */
  void add(StockState.Access state) {
    states.add(state);
  }

  /** A state that exists. One that does not is never made, since that would start from nothing. */
  @SuppressWarnings("unchecked")
  <S> S find(String name, Object namespace) throws Exception {
    var existing =
        new ValueStateDescriptor<>(name, BooleanSerializer.INSTANCE) {
          private static final long serialVersionUID = 1L;

          @Override
          public boolean isSerializerInitialized() {
            throw new Unsupported("this version of Flink's has no state named " + name);
          }
        };
    var namespaces = (TypeSerializer<Object>) (Object) VoidNamespaceSerializer.INSTANCE;
    return (S) stock.getKeyedStateBackend().getPartitionedState(namespace, namespaces, existing);
  }

  /** Makes a key the current one. The backend may keep its array. */
  void select(byte[] key) {
    if (key != selected) {
      stock.setCurrentKey(Codec.row(key, 0, keyArity));
      selected = key;
    }
  }

  byte[] load(int state, byte[] key, byte[] subkey, int mostBytes) throws Exception {
    Runs entries = new Runs();
    states.get(state).read(key, subkey, entries, mostBytes);
    return entries.size() > mostBytes && subkey == null ? null : entries.toArray();
  }

  void store(byte[] bytes) throws Exception {
    ByteBuffer changes = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    byte[] key = null;
    while (changes.hasRemaining()) {
      StockState.Access state = states.get(changes.getInt());
      byte[] newKey = takeRun(changes);
      key = newKey == null ? key : newKey;
      state.write(key, takeRun(changes), takeRun(changes));
    }
  }

  private static byte[] takeRun(ByteBuffer changes) {
    int size = changes.getInt();
    if (size == ABSENT) {
      return null;
    }
    byte[] run = new byte[size];
    changes.get(run);
    return run;
  }
}
