-- Small tasks with alike rows start dealing where Spark's do, so they make as many files.
CREATE TABLE t (k BIGINT) USING iceberg;

-- @write t
-- @plan SeracExchange
INSERT INTO t SELECT /*+ REPARTITION(50) */ id % 2 k FROM range(0, 200, 1, 40);

-- @anyplan
-- @fallback metadata table
SELECT record_count, count(*) FROM ice.db.t.files GROUP BY record_count;
