package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class RoutingTest extends WarehouseTest {
  private static final int ROWS = 24_000;
  private static final AtomicLong CALLS = new AtomicLong();
  private static final Schema WIDER =
      new Schema(
          PAIRS.columns().get(0),
          PAIRS.columns().get(1),
          NestedField.optional(3, "extra", Types.IntegerType.get()));

  /** Four new tables. One gains a column, one a spec, one has a branch, and one takes upserts. */
  private static DynamicRecord recordOf(long id, Function<String, TableIdentifier> names) {
    int table = (int) (id % 4);
    boolean isLate = id >= ROWS / 2;
    Schema schema = table == 0 && isLate ? WIDER : PAIRS;
    RowData row =
        schema == WIDER
            ? GenericRowData.of(id, StringData.fromString("wide"), 7)
            : pair(table == 3 ? id % 100 : id, "v" + id);
    PartitionSpec spec =
        table == 1 && isLate
            ? PartitionSpec.builderFor(PAIRS).bucket("id", 2).build()
            : PartitionSpec.unpartitioned();
    DynamicRecord record =
        new DynamicRecord(
            names.apply("t" + table),
            table == 2 ? "audit" : "main",
            schema,
            row,
            spec,
            table == 0 ? null : DistributionMode.NONE,
            1);
    if (table == 3) {
      record.setUpsertMode(true);
      record.setEqualityFields(Set.of("id"));
    }
    return record;
  }

  @Test
  void tablesSchemasSpecsAndBranchesComeOutAsWithStock() throws Exception {
    CALLS.set(0);
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(1, STRICT);
    DataStream<Long> ids = environment.fromSequence(0, ROWS - 1);
    DynamicIcebergSink.forInput(ids)
        .catalogLoader(loader)
        .uidPrefix("stock")
        .immediateTableUpdate(true)
        .generator(
            (id, out) -> out.collect(recordOf(id, name -> TableIdentifier.of("stock", name))))
        .append();
    SeracDynamicSink.forInput(ids)
        .catalogLoader(loader)
        .uidPrefix("serac")
        .immediateTableUpdate(true)
        .router(
            (id, names, out) -> {
              CALLS.incrementAndGet();
              out.collect(recordOf(id, name -> names.parse("db." + name)));
            })
        .append();
    environment.execute();
    assertEquals(ROWS, CALLS.get());
    for (int i = 0; i < 4; i++) {
      Table stock = catalog.loadTable(TableIdentifier.of("stock", "t" + i));
      Table serac = load("t" + i);
      String branch = i == 2 ? "audit" : "main";
      assertEquals(stock.schema().asStruct(), serac.schema().asStruct());
      assertEquals(stock.specs(), serac.specs());
      assertEquals(i == 3 ? 25 : ROWS / 4, pairs(serac, branch).size());
      assertEquals(pairs(stock, branch), pairs(serac, branch));
      assertEquals(Set.of(true), nativeFiles(serac, branch));
    }
  }

  @Test
  void onlyTheLatestNamesAreKept() {
    TableNames names = new TableNames();
    TableIdentifier used = names.parse("a.b.used");
    TableIdentifier unused = names.parse("a.unused");
    for (int i = 0; i < TableNames.CAPACITY - 1; i++) {
      assertEquals(TableIdentifier.of("db", "t" + i), names.parse("db.t" + i));
      assertSame(used, names.parse("a.b.used"));
    }
    assertNotSame(unused, names.parse("a.unused"));
    assertThrows(IllegalArgumentException.class, () -> names.parse(null));
  }
}
