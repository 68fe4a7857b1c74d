package io.serac.flink.stream;

import java.io.IOException;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalValueState;

/**
 * One of the states that Flink's own operator has registered, as the engine reads and writes it.
 */
public interface StockState extends Serializable {
  /** Finds the state. Throws {@code Unsupported} if the operator has none of its name. */
  Access open(Backend backend) throws Exception;

  /**
   * Reads and writes the entries of a key, which is a binary row unless the state says otherwise.
   */
  interface Access {
    /**
     * Adds the entry with a subkey if there is one, or with null all, until `mostBytes` are passed.
     */
    void read(byte[] key, byte[] subkey, Runs entries, int mostBytes) throws Exception;

    /** A null value removes the entry. */
    void write(byte[] key, byte[] subkey, byte[] value) throws Exception;
  }

  private static void add(Runs entries, byte[] subkey, Codec values, Object value) {
    if (value != null) {
      entries.add(subkey);
      entries.add(values.encode(value));
    }
  }

  private static void update(ValueState<Object> state, Codec values, byte[] value)
      throws IOException {
    if (value == null) {
      state.clear();
    } else {
      state.update(values.decode(value));
    }
  }

  /** One value for each key; or if it is `windowed`, for each key and end of a slice. */
  record OfValues(String name, Codec values, boolean windowed) implements StockState {
    @Override
    public Access open(Backend backend) throws Exception {
      InternalValueState<?, Object, Object> state =
          backend.find(name, windowed ? 0L : VoidNamespace.INSTANCE);
      return new Access() {
        private void select(byte[] key, byte[] subkey) {
          backend.select(key);
          if (windowed) {
            state.setCurrentNamespace(Runs.longAt(subkey, 0));
          }
        }

        @Override
        public void read(byte[] key, byte[] subkey, Runs entries, int mostBytes)
            throws IOException {
          select(key, subkey);
          add(entries, windowed ? subkey : new byte[0], values, state.value());
        }

        @Override
        public void write(byte[] key, byte[] subkey, byte[] value) throws IOException {
          select(key, subkey);
          update(state, values, value);
        }
      };
    }
  }

  /** A map for each key. One that `takesNull` has the value of that subkey in a second state. */
  record OfMaps(String name, Codec subkeys, Codec values, boolean takesNull) implements StockState {
    @Override
    public Access open(Backend backend) throws Exception {
      MapState<Object, Object> map = backend.find(name, VoidNamespace.INSTANCE);
      ValueState<Object> ofNull =
          takesNull ? backend.find(name + "_null_state", VoidNamespace.INSTANCE) : null;
      return new Access() {
        @Override
        public void read(byte[] key, byte[] subkey, Runs entries, int mostBytes) throws Exception {
          backend.select(key);
          if (subkey != null) {
            Object wanted = subkeys.decode(subkey);
            add(entries, subkey, values, wanted == null ? ofNull.value() : map.get(wanted));
            return;
          }
          if (takesNull) {
            add(entries, subkeys.encode(null), values, ofNull.value());
          }
          for (var all = map.iterator(); entries.size() <= mostBytes && all.hasNext(); ) {
            Map.Entry<Object, Object> entry = all.next();
            add(entries, subkeys.encode(entry.getKey()), values, entry.getValue());
          }
        }

        @Override
        public void write(byte[] key, byte[] subkey, byte[] value) throws Exception {
          backend.select(key);
          Object changed = subkeys.decode(subkey);
          if (changed == null) {
            update(ofNull, values, value);
          } else if (value == null) {
            map.remove(changed);
          } else {
            map.put(changed, values.decode(value));
          }
        }
      };
    }
  }
}
