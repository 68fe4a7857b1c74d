-- Aggregates that pick a row, bits, try_ sums, intervals and nested values.
CREATE TABLE t USING iceberg AS SELECT CAST(id % 4 AS INT) k, CAST(id AS INT) id,
  if(id % 4 = 3 OR id % 5 = 0, NULL, CAST(id * id % 23 - 9 AS INT)) n,
  if(id % 3 = 0, NULL, repeat(char(97 + id % 13), CAST(id % 17 AS INT))) s,
  if(id % 4 = 1, 4611686018427387904, id) big, CAST(id * 1000000000000000000001BD AS DECIMAL(30,2)) wide
FROM range(0, 90, 1, 1);

-- @rerun batches
SELECT k, first(s), first(s, true), last(n), last(wide) FILTER (WHERE n > 0), any_value(n, true),
  first(s) FILTER (WHERE id > 50), max_by(s, n), min_by(wide, s), max_by(n, struct(s, n)),
  min(struct(n, s)), max(array(n, id)), count_if(n > 0), bool_and(n > -9), bool_or(n > 8),
  bit_and(n), bit_or(CAST(n AS TINYINT)), bit_xor(big), try_sum(big), try_sum(n), try_avg(wide)
FROM t GROUP BY k;

-- @rerun
SELECT array(k % 2, n % 2) key, count(DISTINCT s), sum(DISTINCT n) FILTER (WHERE id > 9),
  count(DISTINCT n, k), max(s), stddev(n) FILTER (WHERE k = 0)
FROM t GROUP BY key;

SELECT first(s), last(n), max_by(s, n), bit_and(n), try_sum(big) FROM t WHERE id % 100 = 95;

-- The user's own sort decides which row is first.
SELECT k, first(s), last(s) FROM (SELECT * FROM t SORT BY k, wide DESC) GROUP BY k;

SET spark.serac.disabledFunctions=max_by,rank;
-- @fallback max_by is turned off
SELECT max_by(s, id) FROM t;
-- @fallback rank is turned off
SELECT id, rank() OVER (ORDER BY n) FROM t;
