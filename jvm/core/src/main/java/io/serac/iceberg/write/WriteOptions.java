package io.serac.iceberg.write;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.deletes.DeleteGranularity;

/**
 * What a host has settled about one write, from its own options and the table's properties.
 *
 * @param data null if the write only deletes
 * @param deletes null unless the write deletes rows by their positions
 * @param keys null unless it deletes rows by key; it then needs `deletes` for its own rows
 * @param properties these override the table's
 */
public record WriteOptions(Data data, Deletes deletes, Keys keys, Map<String, String> properties)
    implements Serializable {

  public WriteOptions {
    properties = new HashMap<>(properties);
  }

  /**
   * How data files are written.
   *
   * @param schema the files' columns, with those of row lineage if it is kept
   * @param fanOut whether the rows of a partition may lie apart
   */
  public record Data(
      FileFormat format,
      Schema schema,
      PartitionSpec spec,
      int sortOrderId,
      long targetBytes,
      boolean fanOut)
      implements Serializable {}

  /**
   * How deletes are written.
   *
   * @param format PUFFIN for deletion vectors
   */
  public record Deletes(FileFormat format, long targetBytes, DeleteGranularity granularity)
      implements Serializable {}

  /**
   * How equality deletes are written.
   *
   * @param schema the files' columns, which are among the data's
   */
  public record Keys(List<Integer> fieldIds, Schema schema) implements Serializable {}
}
