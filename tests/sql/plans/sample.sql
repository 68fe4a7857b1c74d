-- A seeded sample has Spark's very rows.
CREATE TABLE t USING iceberg AS SELECT id, id % 7 k FROM range(0, 600, 1, 3);
ALTER TABLE t SET TBLPROPERTIES ('read.split.target-size' = '1000');

-- @rerun batches
-- @plan SeracSample
SELECT * FROM (SELECT * FROM t WHERE k != 2) TABLESAMPLE (30 PERCENT) REPEATABLE (3);
-- @rerun
-- Samples that differ only in their seed must not be taken for each other.
SELECT k, sum(id) FROM t TABLESAMPLE (50 PERCENT) REPEATABLE (1) GROUP BY k
UNION ALL SELECT k, sum(id) FROM t TABLESAMPLE (50 PERCENT) REPEATABLE (2) GROUP BY k;
