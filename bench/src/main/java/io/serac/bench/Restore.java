package io.serac.bench;

import org.apache.iceberg.Table;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The statement {@code RESTORE table tag}, which returns a table to a tagged snapshot and removes
 * the files that no tag needs. Iceberg's procedures would run Spark jobs for that.
 */
final class Restore {
  private static final String PREFIX = "RESTORE ";

  private Restore() {}

  static boolean matches(String statement) {
    return statement.startsWith(PREFIX);
  }

  /** Returns an empty result. */
  static Dataset<Row> run(SparkSession spark, String statement) throws AnalysisException {
    String[] tableAndTag = statement.substring(PREFIX.length()).split(" ", 2);
    Table table = Spark3Util.loadIcebergTable(spark, tableAndTag[0]);
    table.refresh();
    long tagged = table.snapshot(tableAndTag[1]).snapshotId();
    table.manageSnapshots().setCurrentSnapshot(tagged).commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    return spark.emptyDataFrame();
  }
}
