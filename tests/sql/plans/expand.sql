-- Grouping sets, several DISTINCTs and UNPIVOT, which return each row several times.
CREATE TABLE t USING iceberg AS
  SELECT id, nullif(id % 3, 1) k, nullif(concat('a text of some length ', id % 4), 'x') text,
    CAST(id AS DECIMAL(30,2)) small, CAST(nullif(id, 5) * 1e20 AS DECIMAL(30,2)) large
  FROM range(0, 40, 1, 2);

-- @rerun batches
-- @plan SeracExpand
SELECT k, text, grouping(k), grouping_id(), sum(id), count(*) FROM t GROUP BY CUBE (k, text);
SELECT k, count(DISTINCT text), sum(DISTINCT id % 7), count(DISTINCT text, id % 2), max(large)
FROM t WHERE id % 5 != 0 GROUP BY k;
-- @plan SeracExpand
SELECT id, name, amount FROM t UNPIVOT INCLUDE NULLS (amount FOR name IN (small, large));

-- @rerun
SELECT k, count(*) FROM t WHERE id % 2 = 5 GROUP BY ROLLUP (k);
-- Expansions that differ only in their sets must not be taken for each other.
SELECT k, text, count(*) FROM t GROUP BY GROUPING SETS ((k), (k, text), (k))
UNION ALL SELECT k, text, count(*) FROM t GROUP BY GROUPING SETS ((text), (k, text), (k));
-- No set has all the keys, and a key is also an aggregate function's argument.
SELECT k, text, avg(k), min(text) FROM t GROUP BY GROUPING SETS (k, text);
SELECT k, id % 2, avg(k), avg(small), min(text), count(DISTINCT text)
FROM t GROUP BY ROLLUP (k, id % 2);
