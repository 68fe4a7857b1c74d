-- One key holds most rows, so its matches span batches and its partition is split.
CREATE TABLE t USING iceberg AS SELECT id, if(id % 10 = 0, id, 1) k FROM range(0, 20000, 1, 4);
CREATE TABLE u USING iceberg AS SELECT id, if(id < 30, 1, id) k FROM range(0, 300, 1, 2);

-- @rerun shuffled decide
SELECT count(*), sum(t.id), sum(u.id) FROM t JOIN u USING (k);
SELECT /*+ BROADCAST(t) */ count(*), sum(t.id), sum(u.id)
FROM u LEFT JOIN t ON t.k = u.k AND t.id > u.id * 1000;
SELECT * FROM u LEFT SEMI JOIN t ON t.k = u.k AND t.id = 19999 - u.id;
SELECT * FROM u LEFT ANTI JOIN t ON t.k = u.k AND t.id = 19999 - u.id;

SET spark.sql.autoBroadcastJoinThreshold=-1;
SET spark.sql.shuffle.partitions=8;
SET spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=1k;
SET spark.sql.adaptive.skewJoin.skewedPartitionFactor=2;
SET spark.sql.adaptive.advisoryPartitionSizeInBytes=1k;
SET spark.sql.adaptive.coalescePartitions.minPartitionSize=1;
-- @rerun spark.serac.test.shuffle.direct.enabled=false spark.serac.runtimeFilter.enabled=false
-- @plan skewed
SELECT count(*), sum(t.id), sum(u.id) FROM t JOIN u USING (k);
SELECT count(*), sum(t.id), sum(u.id) FROM t LEFT JOIN u ON t.k = u.k AND t.id < u.id * 100;
SELECT * FROM u LEFT JOIN t ON t.k = u.k AND t.id = 19999 - u.id;
SELECT k, count(*) FROM t JOIN u USING (k) GROUP BY k;
