-- Each kind of partitioning keeps every row.
CREATE TABLE t USING iceberg AS
  SELECT id, nullif(id % 37, 3) k, concat('a text of some length ', id % 100) text
  FROM range(0, 5000, 1, 3);

-- @rerun aqe spark.serac.test.shuffle.direct.enabled=false
-- @plan SeracExchange
SELECT /*+ REPARTITION(5, k, text) */ * FROM t;
SELECT /*+ REPARTITION_BY_RANGE(5, text, k) */ * FROM t;
SELECT /*+ REPARTITION(5) */ * FROM t;
SELECT /*+ REPARTITION(1) */ * FROM t;

-- @rerun spark.serac.test.shuffle.direct.enabled=false,spark.serac.memory.spillThreshold=1
SELECT /*+ REPARTITION(5) */ * FROM t WHERE id < 300;

-- @rerun batches
SELECT /*+ REPARTITION(250, id) */ * FROM t WHERE id < 300;
SELECT * FROM t WHERE id < 300 DISTRIBUTE BY k + 1;
SELECT /*+ REBALANCE(k) */ * FROM t WHERE id < 300;
SELECT count(*) FROM (SELECT /*+ REPARTITION(3) */ 1 FROM t);
SELECT k, count(*) FROM (SELECT /*+ REPARTITION(3, k) */ k FROM t) GROUP BY k;

-- Adaptive execution turns this into a broadcast join, and reads the other shuffle locally.
SET spark.sql.autoBroadcastJoinThreshold=-1;
SET spark.sql.adaptive.autoBroadcastJoinThreshold=10m;
-- @rerun spark.serac.buildFirst.enabled=false
SELECT count(*), sum(a.id) FROM t a JOIN t b ON a.k = b.id WHERE b.id % 1000 < 10;
