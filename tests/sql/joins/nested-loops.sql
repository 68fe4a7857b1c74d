-- Joins without equal keys: each type, with either side broadcast or neither.
CREATE TABLE l USING iceberg AS
  SELECT nullif(id, 4) a, concat('left row number ', id) note FROM range(0, 24, 1, 3);
CREATE TABLE r USING iceberg AS SELECT nullif(id * 3, 9) b FROM range(0, 12, 1, 2);
-- A task for each file, so that no task sees all of a side.
ALTER TABLE l SET TBLPROPERTIES ('read.split.target-size' = '1000');

-- @rerun batches aqe
-- @plan SeracBroadcastNestedLoopJoin
SELECT /*+ BROADCAST(r) */ * FROM l FULL JOIN r ON a - b BETWEEN 1 AND 2;
-- @rerun
SELECT /*+ BROADCAST(l) */ * FROM l JOIN r ON a < b;
SELECT /*+ BROADCAST(r) */ * FROM l LEFT JOIN r ON a - b BETWEEN 1 AND 2;
SELECT /*+ BROADCAST(l) */ * FROM l LEFT JOIN r ON a - b BETWEEN 1 AND 2;
SELECT /*+ BROADCAST(r) */ * FROM l RIGHT JOIN r ON a > b + 10;
SELECT /*+ BROADCAST(r) */ * FROM l LEFT SEMI JOIN r ON a - b BETWEEN 1 AND 1;
SELECT /*+ BROADCAST(l) */ * FROM l LEFT SEMI JOIN r ON a - b BETWEEN 1 AND 1;
-- @rerun
SELECT /*+ BROADCAST(l) */ * FROM l LEFT ANTI JOIN r ON a - b BETWEEN 1 AND 1;
-- @rerun
SELECT count(*) FROM l CROSS JOIN r;

-- A column is not computed for a row without a match.
SELECT /*+ BROADCAST(r) */ ratio FROM (SELECT a, 10 / a ratio FROM l) JOIN r ON a > b;

-- @rerun aqe
-- @plan SeracCartesianProduct
SELECT /*+ SHUFFLE_REPLICATE_NL(l) */ * FROM l JOIN r ON a % 5 != b % 5;
-- Without adaptive execution, Spark does not drop a join with an empty side.
SELECT * FROM l FULL JOIN (SELECT * FROM r WHERE b % 3 = 1) ON a < b;
