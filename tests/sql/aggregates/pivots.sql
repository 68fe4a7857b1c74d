-- Pivots, in both of the forms that Spark gives them.
CREATE TABLE t USING iceberg AS SELECT CAST(id % 7 AS INT) k, if(id % 11 = 0, NULL, concat('kind ', id % 5)) kind,
  CAST(id % 3 AS INT) n, if(id % 4 = 0, NULL, id) amount, id / 8 x, CAST(id * 1000000000000000000001BD AS DECIMAL(30,2)) wide
FROM range(0, 200, 1, 2);

-- @rerun batches
-- @plan pivotfirst
SELECT * FROM t PIVOT (sum(amount) total, max(x) most, min(wide) least, bool_or(amount > 150) high
  FOR kind IN ('kind 3', NULL AS none, 'kind 0', 'absent'));

-- @rerun
SELECT * FROM (SELECT k, kind, n, amount FROM t)
PIVOT (count(amount) FOR (kind, n) IN (('kind 1', 0), ('kind 1', 2), (NULL, 1)));
SELECT * FROM (SELECT n, amount FROM t WHERE k > 5 + n) PIVOT (avg(amount) FOR n IN (2, 0));
SELECT * FROM (SELECT k, n, kind FROM t) PIVOT (max(kind) FOR n IN (0, 1, 5));
-- @fallback a pivot on double
SELECT * FROM (SELECT k, x, amount FROM t) PIVOT (sum(amount) FOR x IN (0, 0.125));
