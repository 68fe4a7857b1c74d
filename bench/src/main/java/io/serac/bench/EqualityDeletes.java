package io.serac.bench;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The statement {@code DELETE EQUAL table query}, for Spark's SQL writes no equality deletes. The
 * query gives the keys, as numbers or strings, and the table is unpartitioned.
 */
final class EqualityDeletes {
  private static final String PREFIX = "DELETE EQUAL ";

  private EqualityDeletes() {}

  static boolean matches(String statement) {
    return statement.startsWith(PREFIX);
  }

  /** Commits one delete file, and returns an empty result. */
  static Dataset<Row> run(SparkSession spark, String statement)
      throws AnalysisException, IOException {
    String[] tableAndQuery = statement.substring(PREFIX.length()).split(" ", 2);
    Table table = Spark3Util.loadIcebergTable(spark, tableAndQuery[0]);
    Dataset<Row> keys = spark.sql(tableAndQuery[1]);
    String[] names = keys.columns();
    Schema schema = table.schema().select(List.of(names));
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(FileFormat.PARQUET)
            .equalityDeleteRowSchema(schema)
            .equalityFieldIds(schema.columns().stream().mapToInt(NestedField::fieldId).toArray())
            .build()
            .newEqualityDeleteWriter(
                EncryptedFiles.plainAsEncryptedOutput(table.io().newOutputFile(location)),
                table.spec(),
                null);
    try (writer) {
      Record key = GenericRecord.create(schema);
      for (Row row : keys.collectAsList()) {
        for (int i = 0; i < names.length; i++) {
          key.setField(names[i], row.get(i));
        }
        writer.write(key);
      }
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    return spark.emptyDataFrame();
  }
}
