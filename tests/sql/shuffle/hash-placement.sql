-- Rows land in the partitions that Spark's hash gives, so that either engine can meet them.
CREATE TABLE t USING iceberg AS
  SELECT id, int(v) small, v * 180000000000000000 big, v > 0 flag, float(v / 4) single,
    CAST(v / 4 AS DECIMAL(18,2)) amount, CAST(v * power(10, id % 30) AS DECIMAL(38,2)) huge,
    date_add(DATE'1970-01-01', int(v)) day, timestamp_seconds(v) instant,
    concat(repeat('é', int(id % 9)), v) text, unhex(repeat('F1', int(id % 7))) bytes,
    double(elt(int(id % 5) + 1, '0.0', '-0.0', 'NaN', '-1.5', NULL)) special
  FROM (SELECT id, nullif(id - 50, 3) v FROM range(0, 100, 1, 2));

-- @mixed
-- @plan SeracExchange
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, small, big, flag) */ * FROM t);
-- @mixed
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, amount, huge) */ * FROM t);
-- @mixed
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, day, instant) */ * FROM t);
-- @mixed
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, text, bytes) */ * FROM t);
-- @mixed
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(7, single, special) */ * FROM t);

-- One side is shuffled by Serac, and the other by Spark.
CREATE TABLE copy USING iceberg TBLPROPERTIES ('write.format.default' = 'avro') AS SELECT * FROM t;
SET spark.sql.shuffle.partitions=7;
SET spark.sql.adaptive.coalescePartitions.enabled=false;
-- @rerun aqe
-- @mixed
SELECT /*+ MERGE(t) */ t.id, copy.id FROM t JOIN copy USING (huge, text);
-- @mixed
SELECT /*+ MERGE(t) */ t.id, copy.id FROM copy FULL JOIN t USING (small, amount, day, special);
