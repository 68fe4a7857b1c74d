package io.serac.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider;
import org.apache.hadoop.fs.statistics.IOStatisticsSupport;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.shaded.com.fasterxml.jackson.databind.JsonNode;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Upserts and reads through S3FileIO and S3A, against SeaweedFS on loopback. */
class S3Test extends WarehouseTest {
  private Process server;

  @BeforeEach
  void start() throws IOException {
    System.setProperty("aws.disableEc2Metadata", "true");
    String script = System.getProperty("serac.root") + "/scripts/s3_server.py";
    String data = Files.createDirectory(folder.resolve("s3")).toString();
    server =
        new ProcessBuilder("python3", script, data)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
  }

  @AfterEach
  void stop() throws Exception {
    server.getOutputStream().close();
    server.waitFor();
  }

  @Test
  void s3aNeedsOnlyOneConnection() throws Exception {
    JsonNode access = JsonUtil.mapper().readTree(server.inputReader().readLine());
    Configuration hadoop = new Configuration();
    hadoop.set("fs.s3a.endpoint", access.get("endpoint").asText());
    hadoop.set("fs.s3a.endpoint.region", access.get("region").asText());
    hadoop.set("fs.s3a.path.style.access", "true");
    hadoop.set("fs.s3a.aws.credentials.provider", SimpleAWSCredentialsProvider.NAME);
    hadoop.set("fs.s3a.access.key", access.get("key").asText());
    hadoop.set("fs.s3a.secret.key", access.get("secret").asText());
    hadoop.set("fs.s3a.connection.maximum", "1");
    hadoop.set("fs.s3a.attempts.maximum", "1");
    hadoop.set("fs.s3a.retry.limit", "1");
    try (OutputStream site = Files.newOutputStream(folder.resolve("core-site.xml"))) {
      hadoop.writeXml(site);
    }
    Files.writeString(folder.resolve("hdfs-site.xml"), "<configuration/>");
    String warehouse = "s3a://" + access.get("bucket").asText() + "/flink";
    Sql sql =
        new Sql(
            EnvironmentSettings.inBatchMode(),
            Map.of(
                "catalog-impl",
                "org.apache.iceberg.jdbc.JdbcCatalog",
                "uri",
                "jdbc:sqlite:" + folder.resolve("catalog.db"),
                "warehouse",
                warehouse,
                "hadoop-conf-dir",
                folder.toString()));
    try (FileSystem system = new Path(warehouse).getFileSystem(hadoop)) {
      sql.run(
          "CREATE TABLE serac.db.t (id BIGINT, text STRING) WITH ('write.parquet.row-group-size-bytes'='500000')",
          "CREATE TABLE numbers (id BIGINT) WITH ('connector'='datagen', 'fields.id.kind'='sequence', 'fields.id.start'='1', 'fields.id.end'='100000', 'number-of-rows'='100000', 'rows-per-second'='100000000')",
          "INSERT INTO serac.db.t SELECT id, SHA256(CAST(id AS STRING)) FROM numbers");
      long before = abortedDownloads(system);
      assertEquals(
          List.of("+I[5000050000, 6400000]"),
          sql.query("SELECT SUM(id), SUM(CHAR_LENGTH(text)) FROM serac.db.t"));
      assertEquals(before, abortedDownloads(system));
    }
  }

  private static long abortedDownloads(FileSystem system) {
    return IOStatisticsSupport.retrieveIOStatistics(system).counters().get("stream_aborted");
  }

  @Test
  void upsertsAreWrittenAndReadBack() throws Exception {
    JsonNode access = JsonUtil.mapper().readTree(server.inputReader().readLine());
    Map<String, String> options =
        Map.of(
            "catalog-impl",
            "org.apache.iceberg.jdbc.JdbcCatalog",
            "uri",
            "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "warehouse",
            "s3://" + access.get("bucket").asText() + "/flink",
            "io-impl",
            "org.apache.iceberg.aws.s3.S3FileIO",
            "client.region",
            access.get("region").asText(),
            "s3.endpoint",
            access.get("endpoint").asText(),
            "s3.path-style-access",
            "true",
            "s3.access-key-id",
            access.get("key").asText(),
            "s3.secret-access-key",
            access.get("secret").asText());
    Sql sql = new Sql(EnvironmentSettings.inBatchMode(), options);
    sql.run(
        "CREATE TABLE serac.db.t (id BIGINT, text STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('write.upsert.enabled'='true', 'format-version'='3')",
        "CREATE TABLE numbers (id BIGINT) WITH ('connector'='datagen', 'fields.id.kind'='sequence', 'fields.id.start'='1', 'fields.id.end'='60000', 'number-of-rows'='60000', 'rows-per-second'='100000000')",
        "INSERT INTO serac.db.t SELECT id, SHA256(CAST(id AS STRING)) FROM numbers",
        "INSERT INTO serac.db.t SELECT MOD(id, 1000), 'new' FROM serac.db.t");
    assertEquals(
        List.of("+I[60001, 1000]"),
        sql.query("SELECT COUNT(*), COUNT(NULLIF(text = 'new', FALSE)) FROM serac.db.t"));
    Catalog remote = ((FlinkCatalog) sql.session.getCatalog("serac").orElseThrow()).catalog();
    Table table = remote.loadTable(TableIdentifier.of("db", "t"));
    List<String> rows = pairs(table, "main");
    assertEquals(60_001, rows.size());
    assertEquals(1000, rows.stream().filter(row -> row.endsWith("=new")).count());
    assertEquals(Set.of(true), nativeFiles(table, "main"));
  }
}
