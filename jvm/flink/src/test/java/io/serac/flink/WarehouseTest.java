package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.serac.flink.runtime.EngineRun;
import io.serac.flink.runtime.NativeMemory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.util.ExceptionUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.FlinkWriteConf;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ThreadPools;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty catalog, and checks afterwards that no native memory is left. */
@Timeout(180)
abstract class WarehouseTest {
  static final Configuration STRICT = Configuration.fromMap(Map.of("serac.strict", "true"));
  static final Schema PAIRS =
      new Schema(
          NestedField.required(1, "id", Types.LongType.get()),
          NestedField.optional(2, "text", Types.StringType.get()));

  @TempDir Path folder;
  CatalogLoader loader;
  Catalog catalog;

  /** Iceberg's shared threads would keep the class loader of the job that first used them. */
  @BeforeAll
  static void startWorkerThreads() {
    for (int i = 0; i < ThreadPools.WORKER_THREAD_POOL_SIZE; i++) {
      ThreadPools.getWorkerPool().execute(() -> {});
    }
  }

  @BeforeEach
  void openCatalog() {
    loader =
        CatalogLoader.hadoop(
            "test",
            new org.apache.hadoop.conf.Configuration(),
            Map.of("warehouse", folder.toString()));
    catalog = loader.loadCatalog();
  }

  /** A task's reading thread may end a moment after its job. */
  @AfterEach
  void nothingNativeIsLeft() throws InterruptedException {
    await(
        "native memory is freed",
        () -> EngineRun.openCount() == 0 && NativeMemory.usedBytes() == 0);
  }

  static void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, "gave up waiting until " + what);
      Thread.sleep(20);
    }
  }

  static RowData pair(long id, String text) {
    return GenericRowData.of(id, StringData.fromString(text));
  }

  Table create(
      String name,
      Schema schema,
      UnaryOperator<PartitionSpec.Builder> spec,
      Map<String, String> properties) {
    return catalog.createTable(
        TableIdentifier.of("db", name),
        schema,
        spec.apply(PartitionSpec.builderFor(schema)).build(),
        properties);
  }

  Table load(String name) {
    return catalog.loadTable(TableIdentifier.of("db", name));
  }

  TableLoader loaderOf(String name) {
    return TableLoader.fromCatalog(loader, TableIdentifier.of("db", name));
  }

  static RowDataTaskWriterFactory stockWriters(Table table, List<Integer> keys, boolean upsert) {
    FlinkWriteConf options = new FlinkWriteConf(table, Map.of(), new Configuration());
    return new RowDataTaskWriterFactory(
        table,
        FlinkSchemaUtil.convert(table.schema()),
        options.targetDataFileSize(),
        options.dataFileFormat(),
        Map.of(),
        keys,
        upsert);
  }

  /** Writes rows as one checkpoint's, and commits them. */
  static WriteResult commit(Table table, RowDataTaskWriterFactory writers, List<RowData> rows)
      throws IOException {
    writers.initialize(0, 0);
    try (TaskWriter<RowData> writer = writers.create()) {
      for (RowData row : rows) {
        writer.write(row);
      }
      WriteResult files = writer.complete();
      RowDelta delta = table.newRowDelta();
      Arrays.stream(files.dataFiles()).forEach(delta::addRows);
      Arrays.stream(files.deleteFiles()).forEach(delta::addDeletes);
      delta.commit();
      return files;
    }
  }

  static void append(Table table, List<RowData> rows) throws IOException {
    commit(table, stockWriters(table, null, false), rows);
  }

  /** Each row of a branch as "first field=second field", by stock Iceberg's own reader, sorted. */
  static List<String> pairs(Table table, String branch) {
    table.refresh();
    List<String> rows = new ArrayList<>();
    if (table.snapshot(branch) != null) {
      long snapshot = table.snapshot(branch).snapshotId();
      IcebergGenerics.read(table)
          .useSnapshot(snapshot)
          .build()
          .forEach(row -> rows.add(row.get(0) + "=" + row.get(1)));
    }
    Collections.sort(rows);
    return rows;
  }

  /** Whether the engine wrote a file, as its footer says. */
  static boolean isNative(Table table, ContentFile<?> file) {
    try (InputStream stream = table.io().newInputFile(file.location()).newStream()) {
      String bytes = new String(stream.readAllBytes(), StandardCharsets.ISO_8859_1);
      return !bytes.contains("parquet-mr version")
          && bytes.toLowerCase(Locale.ROOT).contains("serac");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether each file of a branch is the engine's. */
  static Set<Boolean> nativeFiles(Table table, String branch) {
    table.refresh();
    Set<Boolean> found = new HashSet<>();
    for (FileScanTask task : table.newScan().useRef(branch).planFiles()) {
      found.add(isNative(table, task.file()));
      task.deletes().forEach(deletes -> found.add(isNative(table, deletes)));
    }
    return found;
  }

  /** What is logged while something runs. */
  static String logOf(Executable action) {
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
    try {
      org.junit.jupiter.api.Assertions.assertDoesNotThrow(action);
    } finally {
      System.setErr(original);
    }
    return log.toString(StandardCharsets.UTF_8);
  }

  static void assertFails(String text, Executable action) {
    String trace = ExceptionUtils.stringifyException(assertThrows(Exception.class, action));
    assertTrue(trace.contains(text), trace);
  }
}
