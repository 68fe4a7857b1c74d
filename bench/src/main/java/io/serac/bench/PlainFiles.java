package io.serac.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Copies of tables as plain files. The statement {@code COPY table format view} writes one to the
 * warehouse's folder {@code files/table.format.view}, and later runners read it through that view.
 */
record PlainFiles(SparkSession spark, Path warehouse) {
  private static final String PREFIX = "COPY ";

  static boolean matches(String statement) {
    return statement.startsWith(PREFIX);
  }

  /** Returns an empty result. */
  Dataset<Row> copy(String statement) {
    String[] names = statement.substring(PREFIX.length()).split(" ");
    Path folder = warehouse.resolve("files").resolve(String.join(".", names));
    spark.table(names[0]).write().format(names[1]).option("header", true).save(folder.toString());
    return spark.emptyDataFrame();
  }

  /** Each view has its table's schema, so that none is inferred. */
  void createViews() throws IOException {
    if (!Files.exists(warehouse.resolve("files"))) {
      return;
    }
    try (Stream<Path> folders = Files.list(warehouse.resolve("files"))) {
      for (Path folder : folders.toList()) {
        String[] names = folder.getFileName().toString().split("\\.");
        spark
            .read()
            .schema(spark.table(names[0]).schema())
            .format(names[1])
            .option("header", true)
            .load(folder.toString())
            .createOrReplaceTempView(names[2]);
      }
    }
  }
}
