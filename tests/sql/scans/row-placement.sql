-- Functions of a row's partition and position see stock's tasks, in stock's order.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096')
  AS SELECT id, id % 7 k, md5(string(id)) text FROM range(0, 1500, 1, 9);

-- @plan SeracDraw
-- @rerun batches spark.sql.codegen.wholeStage=false
SELECT id, rand(7), monotonically_increasing_id(), spark_partition_id() FROM t WHERE k != 1;
SELECT id FROM t WHERE id > 700 AND rand(3) < 0.5 AND k > 0;
-- @rerun
SELECT id, int(rand(-2) * 10), 5 + rand(9999999999), rand(NULL), round(rand(1), 2) FROM t;
SELECT id, uuid(5), rand(4), rand(4) FROM (SELECT id FROM t UNION ALL SELECT k FROM t) WHERE rand(5) > 0.2;
SELECT /*+ COALESCE(2) */ id, monotonically_increasing_id(), rand(1) FROM t;
-- @plan SeracSample
SELECT k, count(*), sum(id) FROM t TABLESAMPLE (30 PERCENT) REPEATABLE (3) GROUP BY k;

-- A function that only some rows reach draws only for them.
-- @fallback rand
SELECT id, IF(k = 2, rand(6), 0), nullif(k, 3) * rand(8) FROM t;
-- @fallback randn
SELECT id, randn(6) FROM t;

-- Stock repeats the order of a broadcast join, which therefore stays in Spark.
-- @fallback row order
-- @mixed
SELECT a.id, rand(1), monotonically_increasing_id() FROM t a JOIN t b ON a.id = b.id + 1;

-- So does the shuffle of a sort, but nothing beneath it.
-- @fallback row order
-- @mixed
-- @plan SeracHashAggregate
SELECT *, monotonically_increasing_id(), rand(2)
FROM (SELECT k, sum(id) total FROM t GROUP BY k ORDER BY total);

-- After any other shuffle, any row may get any of stock's values.
-- @plan SeracHashAggregate
SELECT count(DISTINCT n), count(DISTINCT r), sum(total), min(r) >= 0 AND max(r) < 1 FROM (
  SELECT sum(k) total, monotonically_increasing_id() n, rand(1) r FROM t GROUP BY id % 500);
SELECT count(DISTINCT n), sum(id) FROM (
  SELECT /*+ MERGE(a) */ a.id, monotonically_increasing_id() n FROM t a JOIN t b ON a.id = b.k);
SELECT count(DISTINCT n), sum(place) FROM (SELECT monotonically_increasing_id() n, place FROM (
  SELECT row_number() OVER (PARTITION BY k ORDER BY id) place FROM t));

-- Nobody can tell which row got which value of an unseeded function.
-- @plan SeracBroadcastHashJoin
SELECT a.id, uuid() RLIKE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$',
  IF(a.id > 2, rand() < 1, NULL) FROM t a JOIN t b ON a.id = b.k;
SELECT count(DISTINCT u), round(avg(r) / 2), round(stddev(r)), round(avg(s) * 2) FROM (
  SELECT uuid() u, randn() r, rand() s FROM t);
SELECT k, sum(n) FROM (
  SELECT a.k, count(*) n FROM t a JOIN t b ON a.id = b.k GROUP BY a.k, int(rand() * 4)) GROUP BY k;
