package io.serac.flink.write;

import io.serac.flink.runtime.EngineRun;
import io.serac.flink.runtime.Settings;
import io.serac.iceberg.write.TableOutput;
import io.serac.proto.Node;
import io.serac.proto.Write.Operation;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;

/**
 * Writes what one task gets for one table between two checkpoints. The engine starts at the first
 * full chunk, so a table with few rows holds no native memory while it waits.
 */
final class NativeWriter implements TaskWriter<RowData> {
  static final int ROW_INPUT = 0;
  static final int LOCATION_INPUT = 1;

  private final Settings settings;
  private final Node plan;
  private final boolean upsert;
  private final Supplier<TableOutput> newOutput;
  private RowChunk rows; // null once it is complete or closed
  private byte[] unread;
  private TableOutput output; // null unless there are files to remove on a failure
  private EngineRun run;

  NativeWriter(
      Settings settings, Node plan, Shape shape, boolean upsert, Supplier<TableOutput> newOutput) {
    this.settings = settings;
    this.plan = plan;
    this.upsert = upsert;
    this.newOutput = newOutput;
    rows = new RowChunk(shape, plan.getWrite().hasKeyed());
  }

  @Override
  public void write(RowData row) {
    RowKind kind = row.getRowKind();
    if (upsert && kind == RowKind.UPDATE_BEFORE) {
      return; // The row that follows deletes the key.
    }
    boolean deletes = kind == RowKind.DELETE || kind == RowKind.UPDATE_BEFORE;
    int insert = upsert ? Operation.UPDATE_VALUE : Operation.INSERT_VALUE;
    rows.add(row, deletes ? Operation.DELETE_VALUE : insert);
    if (rows.isFull()) {
      flush();
    }
  }

  /** The engine returns after each batch, so it never asks for a chunk that is not there. */
  private void flush() {
    if (run == null) {
      output = newOutput.get();
      run = new EngineRun(settings, plan.toBuilder(), this::nextChunk, null, output);
    }
    unread = rows.take();
    while (unread != null) {
      run.nextBatch();
    }
  }

  private byte[] nextChunk(int input) {
    if (input == LOCATION_INPUT) {
      return output.nextDataFile();
    }
    byte[] chunk = unread;
    unread = null;
    return chunk;
  }

  @Override
  public WriteResult complete() throws IOException {
    if (rows == null) {
      throw new IllegalStateException("the writer is closed");
    }
    try {
      if (!rows.isEmpty()) {
        flush();
      }
      if (run == null) {
        return WriteResult.builder().build();
      }
      long batch;
      do {
        batch = run.nextBatch();
      } while (batch != 0);
      WriteResult files = output.finish();
      output = null;
      return files;
    } finally {
      close();
    }
  }

  @Override
  public void abort() throws IOException {
    close();
  }

  /** Removes the files, unless {@link #complete} has returned them. */
  @Override
  public void close() throws IOException {
    try {
      if (run != null) {
        run.close();
      }
    } finally {
      if (output != null) {
        output.abort();
      }
      rows = null;
      run = null;
      output = null;
    }
  }
}
