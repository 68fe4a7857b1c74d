package io.serac.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.TableLoader;

/** A temporary Hadoop catalog. */
final class Warehouse implements java.io.Closeable {
  final Path folder = Files.createTempDirectory("serac-flink");
  final CatalogLoader loader =
      CatalogLoader.hadoop(
          "bench",
          new org.apache.hadoop.conf.Configuration(),
          Map.of("warehouse", folder.toString()));
  final Catalog catalog = loader.loadCatalog();

  Warehouse() throws IOException {}

  /** Replaces any table of that name. */
  Table create(String name, Schema schema, PartitionSpec spec) {
    drop(name);
    return catalog.createTable(
        TableIdentifier.of("db", name),
        schema,
        spec,
        Map.of("write.parquet.compression-level", "3"));
  }

  void drop(String name) {
    catalog.dropTable(TableIdentifier.of("db", name));
  }

  TableLoader loaderOf(String name) {
    return TableLoader.fromCatalog(loader, TableIdentifier.of("db", name));
  }

  /**
   * A table's number of rows and the sum of their hashes, by Iceberg's generic reader. Where there
   * are deletes, its rows end with their position, which is left out.
   */
  String digest(String name) {
    Table table = catalog.loadTable(TableIdentifier.of("db", name));
    Object[] values = new Object[table.schema().columns().size()];
    long[] sums = new long[2];
    for (Record row : IcebergGenerics.read(table).build()) {
      Arrays.setAll(values, row::get);
      sums[0]++;
      sums[1] += Arrays.hashCode(values);
    }
    return sums[0] + " rows, checksum " + sums[1];
  }

  /** A session on two cores whose current database is this warehouse's. */
  TableEnvironment sql(boolean isSerac, EnvironmentSettings mode) {
    TableEnvironment session = TableEnvironment.create(mode);
    session
        .getConfig()
        .set("serac.strict", "true")
        .set("parallelism.default", "2")
        .set("table.dml-sync", "true")
        .set("table.exec.iceberg.infer-source-parallelism", "false");
    attach(session, "here", folder, isSerac);
    session.executeSql("CREATE DATABASE IF NOT EXISTS here.db");
    session.executeSql("USE here.db");
    return session;
  }

  static void attach(TableEnvironment session, String name, Path folder, boolean isSerac) {
    Map<String, String> options =
        Map.of(
            "type",
            isSerac ? "serac" : "iceberg",
            "catalog-type",
            "hadoop",
            "warehouse",
            folder.toAbsolutePath().toString());
    session.createCatalog(name, CatalogDescriptor.of(name, Configuration.fromMap(options)));
  }

  /** Times a statement that creates the table `result`, from parsing to commit. */
  Workload.Run createResult(TableEnvironment session, String statement) throws Exception {
    drop("result");
    return new Workload.Run(
        Workload.time(() -> session.executeSql(statement)), () -> digest("result"));
  }

  @Override
  public void close() throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }
}
