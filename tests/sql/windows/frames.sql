-- Aggregates over frames of every shape.
CREATE TABLE t USING iceberg AS SELECT CAST(id AS INT) id, CAST(id % 3 AS INT) p,
  if(id % 7 = 0, NULL, CAST(id * 31 % 40 AS INT)) o, if(id % 5 = 0, NULL, id * 13 % 50 - 20) n,
  if(id % 9 = 0, NULL, sin(id) * 10) x, CAST(id * 7 % 23 / 4 AS DECIMAL(7,2)) d,
  if(id % 4 = 0, NULL, CAST(id * 1000000000000000000000BD AS DECIMAL(28,2))) wide,
  if(id % 3 = 1, NULL, repeat(char(97 + id % 11), CAST(id % 20 AS INT))) s
FROM range(0, 300, 1, 2);

-- @rerun batches
SELECT id, count(*) OVER w, count(s) OVER w, sum(n) OVER w, sum(d) OVER w, sum(wide) OVER w,
  avg(d) OVER w, avg(wide) OVER w, avg(n) OVER w, min(s) OVER w, max(x) OVER w, max(wide) OVER w,
  sum(d) OVER (PARTITION BY p), avg(d) OVER (PARTITION BY p), max(n) OVER (), sum(x) OVER ()
FROM t WINDOW w AS (PARTITION BY p ORDER BY o);

SELECT id, sum(n) OVER w, sum(x) OVER w, avg(d) OVER w, min(s) OVER w, max(x) OVER w,
  count_if(n > 0) OVER w, bool_or(n > 25) OVER w, bit_and(n) OVER w, bit_xor(o) OVER w,
  max_by(s, o) OVER w, min_by(id, n) OVER w, stddev(x) OVER w, kurtosis(x) OVER w,
  covar_pop(x, n) OVER w, regr_slope(x, n) OVER w, try_sum(n) OVER w,
  sum(n) OVER (PARTITION BY p ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 9 FOLLOWING),
  min(n) OVER (PARTITION BY p ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING),
  sum(x) OVER (PARTITION BY p ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
  var_pop(x) OVER (PARTITION BY p ORDER BY id ROWS 80 PRECEDING)
FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 7 PRECEDING AND 2 FOLLOWING);

-- @rerun
SELECT id, sum(n) OVER (PARTITION BY p ORDER BY o RANGE BETWEEN 5 PRECEDING AND 2 FOLLOWING),
  count(*) OVER (PARTITION BY p ORDER BY o RANGE BETWEEN CURRENT ROW AND 3 FOLLOWING),
  max(s) OVER (PARTITION BY p ORDER BY o DESC NULLS FIRST RANGE BETWEEN 9 PRECEDING AND 1 PRECEDING),
  count(n) OVER (PARTITION BY p ORDER BY n NULLS LAST RANGE BETWEEN 4 FOLLOWING AND UNBOUNDED FOLLOWING),
  sum(id) OVER (PARTITION BY p ORDER BY x DESC RANGE BETWEEN 0.5 PRECEDING AND 1.5 FOLLOWING),
  sum(id) OVER (PARTITION BY p ORDER BY d RANGE 0.75 PRECEDING),
  sum(id) OVER (PARTITION BY p ORDER BY wide DESC RANGE 9000000000000000000000 PRECEDING)
FROM t;
