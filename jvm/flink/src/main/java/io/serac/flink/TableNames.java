package io.serac.flink;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** Remembers the table names that one thread parsed last. It holds nothing about the tables. */
public final class TableNames {
  static final int CAPACITY = 1024;

  private final Map<String, TableIdentifier> recent =
      new LinkedHashMap<>(2 * CAPACITY, 0.75f, true);

  /** As {@link TableIdentifier#parse}. */
  public TableIdentifier parse(String name) {
    TableIdentifier identifier = recent.get(name);
    if (identifier == null) {
      identifier = TableIdentifier.parse(name);
      recent.put(name, identifier);
      if (recent.size() > CAPACITY) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return identifier;
  }
}
