package io.serac.iceberg.write;

import io.serac.proto.OutputStart;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Partitioning;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.StructLikeSet;
import org.apache.iceberg.util.StructProjection;

/** Finds the partitions of the files that one task announces. */
final class Partitions {
  /** Word for word as Iceberg's writers say it, since people and programs look for it. */
  private static final String NOT_CLUSTERED =
      "Incoming records violate the writer assumption that records are clustered by spec and by"
          + " partition within each spec. Either cluster the incoming records or switch to fanout"
          + " writers.\nEncountered records that belong to already closed files:\n";

  private final Table table;
  private final WriteOptions.Data data;
  private final boolean isKeyed;
  private final StructType ofAllSpecs;
  private final Map<String, Partition> byDataFile = new HashMap<>();
  private Set<StructLike> started;
  private StructLike latest;

  /** A partition. Its values are all null if the spec is unpartitioned. */
  record Partition(PartitionSpec spec, StructLike values) {}

  Partitions(Table table, WriteOptions options) {
    this.table = table;
    data = options.data();
    isKeyed = options.keys() != null;
    ofAllSpecs = options.deletes() == null || isKeyed ? null : Partitioning.partitionType(table);
  }

  Partition of(OutputStart start) {
    if (start.getDataFilesCount() == 0) {
      return ofData(start);
    }
    return isKeyed ? byDataFile.get(start.getDataFiles(0).toStringUtf8()) : ofDeletes(start);
  }

  /** Notes where a data file lies, for a write that may delete some of its own rows. */
  void remember(String dataFile, Partition partition) {
    byDataFile.put(dataFile, partition);
  }

  private Partition ofData(OutputStart start) {
    PartitionSpec spec = data.spec();
    GenericRecord values = GenericRecord.create(spec.partitionType());
    Iterator<OutputStart.Value> given = start.getPartitionList().iterator();
    for (int i = 0; i < values.size(); i++) {
      if (!spec.fields().get(i).transform().isVoid()) {
        set(values, i, given.next());
      }
    }
    if (!data.fanOut()) {
      requireClustered(spec, values);
    }
    return new Partition(spec, values);
  }

  private void requireClustered(PartitionSpec spec, StructLike values) {
    if (started == null) {
      started = StructLikeSet.create(spec.partitionType());
    }
    if (!started.add(values) && !values.equals(latest)) {
      throw new IllegalStateException(
          NOT_CLUSTERED
              + "partition '%s' in spec %s".formatted(spec.partitionToPath(values), spec));
    }
    latest = values;
  }

  private Partition ofDeletes(OutputStart start) {
    PartitionSpec spec = table.specs().get(start.getSpecId());
    GenericRecord values = GenericRecord.create(ofAllSpecs);
    for (int i = 0; i < values.size(); i++) {
      set(values, i, start.getPartition(i));
    }
    return new Partition(
        spec, StructProjection.create(ofAllSpecs, spec.partitionType()).wrap(values));
  }

  private static void set(GenericRecord values, int position, OutputStart.Value value) {
    if (value.hasValue()) {
      values.set(
          position,
          EngineValues.value(values.struct().fields().get(position).type(), value.getValue()));
    }
  }
}
