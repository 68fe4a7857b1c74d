-- Collections, percentiles and sketches.
CREATE TABLE t USING iceberg AS SELECT CAST(id % 5 AS INT) k, CAST(id AS INT) id,
  if(id % 5 = 4 OR id % 7 = 0, NULL, CAST(id * id % 23 AS INT)) n, sin(id) * 100 x,
  element_at(array(1.5F, float('NaN'), 0F, NULL), CAST(id % 4 + 1 AS INT)) f,
  CAST(id % 31 / 8 AS DECIMAL(9,3)) d, CAST(id % 9 * 1000000000000000000001BD AS DECIMAL(30,2)) wide,
  if(id % 3 = 0, NULL, repeat('ab', CAST(id % 11 AS INT))) s, date_add(DATE'2020-01-01', CAST(id AS INT)) day
FROM range(0, 400, 1, 1);

-- @rerun batches
SELECT k, collect_list(s), collect_list(wide) FILTER (WHERE id < 30), collect_list(struct(n, s)),
  sort_array(collect_set(n)), sort_array(collect_set(s)), sort_array(collect_set(f)),
  median(n), percentile(d, array(0.9, 0, 0.33, 1)), percentile(wide, 0.41), percentile(f, 0.45),
  percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.3) WITHIN GROUP (ORDER BY n),
  percentile_disc(0) WITHIN GROUP (ORDER BY d DESC), mode(s, true), mode(wide, true),
  mode() WITHIN GROUP (ORDER BY n DESC), mode() WITHIN GROUP (ORDER BY n),
  percentile_approx(x, array(0.8, 0.1), 10), percentile_approx(d, 0.5), percentile_approx(day, 0.7),
  percentile_approx(n, 0.5), percentile_approx(f, 0.2), approx_count_distinct(s),
  approx_count_distinct(x, 0.2), approx_count_distinct(f), approx_count_distinct(wide, 0.3),
  first(s), last(n, true), max_by(s, n), bit_or(n), try_sum(n), kurtosis(x), regr_slope(x, n)
FROM t GROUP BY k;

-- @rerun
SELECT collect_list(n), collect_set(s), median(n), percentile(n, array(0.5)), mode(s),
  percentile_approx(x, 0.5), approx_count_distinct(s) FROM t WHERE id % 500 = 450;

-- A set comes in the order of Spark's hash table, at each size of the table.
SELECT size, collect_set(id * 65537 - 99), collect_set(id * -3000000000), collect_set(x),
  collect_set(float(x)), collect_set(id / 4), collect_set(id * 1e10), collect_set(d * -1),
  collect_set(id % 2 = 0), collect_set(day), collect_set(concat(s, 'é', id)),
  collect_set(struct(n, s, wide)), collect_set(array(s, 'x'))
FROM t JOIN (SELECT explode(array(1, 5, 11, 12, 13, 23, 24, 47, 48, 200)) size) ON id < size
GROUP BY size;
-- @newest
-- @fallback over 15 digits
SELECT collect_set(wide) FROM t;
-- @fallback over 28 digits
SELECT id, avg(wide) OVER (PARTITION BY k) FROM t;

-- Enough rows to compress a sketch on the way, and for each range of the sketch's estimate.
CREATE TABLE many USING iceberg AS SELECT id * 7919 % 100003 v FROM range(0, 120000, 1, 1);
SELECT percentile_approx(v, array(0.001, 0.25, 0.5, 0.999), 100), percentile_approx(v, 0.37),
  median(v), approx_count_distinct(v), approx_count_distinct(v % 700),
  approx_count_distinct(v % 1500), approx_count_distinct(v % 2200),
  approx_count_distinct(v % 60, 0.3)
FROM many;

SELECT id, collect_list(n) OVER (PARTITION BY k ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING),
  size(collect_set(s) OVER (PARTITION BY k ORDER BY id)), median(d) OVER (PARTITION BY k),
  approx_count_distinct(n) OVER (PARTITION BY k ORDER BY id),
  percentile_approx(x, 0.5, 5) OVER (PARTITION BY k ORDER BY id)
FROM t;

-- @fallback percentile with frequencies
SELECT percentile(n, 0.5, k) FROM t;

-- A partial aggregate hands on its lists when they grow large, and they stay in order.
CREATE TABLE long USING iceberg AS SELECT id % 9 k, repeat(string(id), 200) s FROM range(0, 12000, 1, 1);
SELECT k, hash(collect_list(s)), hash(collect_list(struct(s, k))) FROM long GROUP BY k;
