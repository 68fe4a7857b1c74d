package io.serac.flink.stream;

import io.serac.proto.StreamOperator;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.table.runtime.operators.window.TimeWindow;
import org.apache.flink.table.types.logical.RowType;

/**
 * Sessions. Flink has three things for each: a timer, its accumulators under the name of some part
 * of it, and an entry that leads to that part.
 */
public final class SessionOperation extends WindowOperation<TimeWindow> {
  private static final long serialVersionUID = 1L;

  private final Codec accumulators;

  public SessionOperation(
      StreamOperator.Builder plan, RowType accumulators, RowType output, RowType input) {
    super(plan, new TimeWindow.Serializer(), output, input);
    this.accumulators = Codec.ofRow(accumulators);
  }

  @Override
  void openStates(Backend backend) throws Exception {
    MapState<TimeWindow, TimeWindow> parts =
        backend.find("session-window-mapping", VoidNamespace.INSTANCE);
    InternalValueState<?, TimeWindow, Object> values =
        backend.find(ACCUMULATORS, new TimeWindow(0, 1));
    backend.add(
        new StockState.Access() {
          @Override
          public void read(byte[] key, byte[] subkey, Runs entries, int mostBytes)
              throws Exception {
            backend.select(key);
            for (var all = parts.iterator(); entries.size() <= mostBytes && all.hasNext(); ) {
              Map.Entry<TimeWindow, TimeWindow> session = all.next();
              values.setCurrentNamespace(session.getValue());
              entries.add(
                  Codec.LONGS.encode(
                      new long[] {session.getKey().getStart(), session.getKey().getEnd()}));
              entries.add(accumulators.encode(values.value()));
            }
          }

          @Override
          public void write(byte[] key, byte[] subkey, byte[] value) throws Exception {
            backend.select(key);
            TimeWindow session =
                new TimeWindow(Runs.longAt(subkey, 0), Runs.longAt(subkey, Long.BYTES));
            TimeWindow part = Objects.requireNonNullElse(parts.get(session), session);
            values.setCurrentNamespace(part);
            if (value == null) {
              values.clear();
              parts.remove(session);
              timers.deleteEventTimeTimer(session, session.maxTimestamp());
            } else {
              values.update(accumulators.decode(value));
              parts.put(session, part);
              timers.registerEventTimeTimer(session, session.maxTimestamp());
            }
          }
        });
  }
}
