-- Equal subplans run once. Subplans that differ in any way that matters do not share.
SET spark.serac.shortQueries.enabled=false;
CREATE TABLE t USING iceberg PARTITIONED BY (part) AS
  SELECT id, id % 7 k, id % 3 other, if(id % 2 = 0, 'x', 'y') part FROM range(0, 100, 1, 1);
CREATE TABLE u USING iceberg AS SELECT id k FROM range(0, 4, 1, 1);
CREATE TEMPORARY VIEW totals AS SELECT k, sum(id) total FROM t GROUP BY k;

-- @rerun aqe
-- @plan ReusedExchange
SELECT * FROM totals UNION ALL SELECT * FROM totals;
-- @plan ReusedExchange
SELECT id, a.k, b.k FROM t LEFT JOIN u a ON t.k = a.k LEFT JOIN u b ON t.other = b.k;
-- @plan ReusedSubquery
SELECT id FROM t WHERE id > (SELECT avg(id) FROM t)
UNION ALL SELECT k FROM u WHERE k < (SELECT avg(id) FROM t);

-- The branches differ in a filter, a partition, a column, a function and a join type.
SELECT k, sum(id) FROM t WHERE id < 50 GROUP BY k
UNION ALL SELECT k, sum(id) FROM t WHERE id < 60 GROUP BY k;
SELECT k, sum(id) FROM t WHERE part = 'x' GROUP BY k
UNION ALL SELECT k, sum(id) FROM t WHERE part = 'y' GROUP BY k;
SELECT k, sum(id) FROM t GROUP BY k UNION ALL SELECT other, sum(id) FROM t GROUP BY other;
SELECT k, min(id) FROM t GROUP BY k UNION ALL SELECT k, max(id) FROM t GROUP BY k;
SELECT k, count(*) FROM t LEFT SEMI JOIN u USING (k) GROUP BY k
UNION ALL SELECT k, count(*) FROM t LEFT ANTI JOIN u USING (k) GROUP BY k;

-- One broadcast serves joins that need different things of it.
CREATE TEMPORARY VIEW pairs AS SELECT k, other FROM t WHERE id < 9;
SELECT /*+ BROADCAST(a, b) */ id, a.other, b.k
FROM t LEFT JOIN pairs a ON t.k = a.k LEFT JOIN pairs b ON t.k = b.other;
SELECT id FROM t LEFT SEMI JOIN (SELECT other k FROM pairs) USING (k)
UNION ALL SELECT /*+ BROADCAST(b) */ id FROM t JOIN (SELECT other k FROM pairs) b USING (k);
