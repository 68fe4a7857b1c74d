-- Functions of a row's partition and position see stock's tasks, in stock's order.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096')
  AS SELECT id, id % 7 k, md5(string(id)) text FROM range(0, 1500, 1, 9);

-- @mixed
-- @plan SeracScan
-- @plan SeracFilter
SELECT id, rand(7), monotonically_increasing_id(), spark_partition_id() FROM t WHERE k != 1;
-- @mixed
-- @plan SeracScan
SELECT id FROM t WHERE id > 700 AND rand(3) < 0.5;
-- @plan SeracSample
SELECT k, count(*), sum(id) FROM t TABLESAMPLE (30 PERCENT) REPEATABLE (3) GROUP BY k;

-- Groups and matches come in another order from the engine, so these stay in Spark.
-- @fallback row order
-- @mixed
SELECT k, total, rand(1) FROM (SELECT k, sum(id) total FROM t GROUP BY k);
-- @fallback row order
-- @mixed
SELECT k, uuid(5), shuffle(array(k, total, 3), 5) FROM (SELECT k, sum(id) total FROM t GROUP BY k);
SET spark.sql.adaptive.enabled=false;
-- @fallback row order
-- @mixed
SELECT /*+ MERGE(a) */ a.id, monotonically_increasing_id() FROM t a JOIN t b ON a.id = b.id + 1;
RESET spark.sql.adaptive.enabled;

-- Nobody can tell which row got which value of an unseeded function.
-- @mixed
-- @plan SeracBroadcastHashJoin
SELECT a.id, length(uuid()), rand() < 1 FROM t a JOIN t b ON a.id = b.k;
