-- Percentiles at and near the ends, and ties between values.
-- Groups of 1 to 600 seeded values. One file, so that both engines sketch the same runs.
CREATE TABLE t USING iceberg AS
SELECT CAST(sqrt(id * 2) AS INT) % 97 * CAST(id % 3 > 0 AS INT) k, id, xxhash64(id) % 1000 n,
  xxhash64(id, 1) / 1e15 x,
  element_at(array(0D, double('-0.0'), double('-0.0'), 1D, -1D, double('NaN'), double('-inf'), NULL),
    CAST(pmod(xxhash64(id, 2), if(id < 900, 3, 8)) + 1 AS INT)) z
FROM range(0, 1800, 1, 1);

SELECT k,
  percentile_approx(x, array(0, 0.5, 1), 1),
  percentile_approx(x, array(0.5, 0.51, 0.49, 0), 2),
  percentile_approx(x, array(1, 0.34, 0.33, 0.67, 0.66, 0), 3),
  percentile_approx(x, array(0.1, 0.11, 0.89, 0.9, 0.91, 0.09, 0.5, 0.5), 10),
  percentile_approx(n, array(0.999, 0.99, 0.98, 0.02, 0.01, 0.001), 100),
  percentile_approx(x, array(0, 0.25, 0.5, 0.75, 1), 10000),
  percentile_approx(x, array(1e-12, 0.0002, 0.9998, 0.999999999999), 2147483647),
  percentile_approx(z, array(0, 0.2, 0.4, 0.6, 0.8, 1), 10000),
  percentile_approx(float(z), array(0.95, 0.05, 0.3, 0.5), 20),
  percentile_approx(float(x), array(0, 0.97, 1), 30),
  percentile_approx(tinyint(n / 8), array(1, 0, 0.5), 50),
  percentile_approx(CAST(x AS DECIMAL(12,3)), array(1, 0, 0.04), 25),
  percentile_approx(xxhash64(id), array(0, 1), 7),
  percentile_approx(date_from_unix_date(int(n)), array(0, 0.6, 1), 9),
  percentile_approx(timestamp_micros(n), array(0, 0.6, 1), 9),
  percentile_approx(make_ym_interval(0, int(n)), array(0, 1), 9),
  percentile_approx(make_dt_interval(int(n)), array(0, 1), 9),
  percentile_approx(x, 0), percentile_approx(x, 1), percentile_approx(x, 0.96, 20)
FROM t GROUP BY k;

SELECT id, percentile_approx(x, array(0, 0.1, 0.5, 0.9, 1), 8) OVER (PARTITION BY k ORDER BY id),
  percentile_approx(z, array(1, 0.5, 0), 4) OVER (PARTITION BY k ORDER BY id ROWS 9 PRECEDING),
  percentile(z, array(0, 0.5)) OVER (PARTITION BY k ORDER BY id ROWS 4 PRECEDING)
FROM t;

-- The two zeros are counted apart, and tie.
SELECT k, percentile(z, array(0, 0.1, 0.25, 0.33, 0.5, 0.66, 0.75, 0.9, 1)), median(z),
  percentile(float(z), array(0, 0.1, 0.25, 0.33, 0.5, 0.66, 0.75, 0.9, 1)), median(-abs(z)),
  percentile_cont(0.4) WITHIN GROUP (ORDER BY z DESC), percentile_cont(1) WITHIN GROUP (ORDER BY z DESC),
  percentile_disc(0.4) WITHIN GROUP (ORDER BY z DESC), percentile_disc(0.4) WITHIN GROUP (ORDER BY z),
  percentile_disc(0.6) WITHIN GROUP (ORDER BY float(z) DESC),
  mode(if(abs(z) = 0, z, NULL)), mode(float(if(abs(z) = 0, z, NULL)))
FROM t GROUP BY k;

SELECT k, mode(z, true), mode() WITHIN GROUP (ORDER BY z), mode() WITHIN GROUP (ORDER BY float(z) DESC)
FROM t GROUP BY k;

-- Every value ties, in a map of the first size and of the second.
SELECT size, mode(id), mode(id - 99), mode(int(id)), mode(id / 4), mode(float(id / 4)), mode(string(id)),
  mode(CAST(id / 4 AS DECIMAL(9,2))), mode(id % 2 = 0)
FROM t JOIN (SELECT explode(array(2, 4, 6, 46)) size) ON id < size
GROUP BY size;

-- Percentiles of one column share their values, unless they have other filters or orders.
CREATE TABLE spread USING iceberg AS SELECT id % 3 k, if(id % 3 = 2, NULL, sin(id) * id) x, id * id % 1009 n
FROM range(0, 6000, 1, 2);
-- @plan [0.5,0.99,0.25]
SELECT k, median(x), percentile(x, 0.99) - percentile(x, 0.25), percentile(x, 0.5), percentile(x, 0.1) FILTER (WHERE n > 9),
  percentile_cont(0.2) WITHIN GROUP (ORDER BY x DESC), percentile(DISTINCT n, 0.3), percentile(DISTINCT n, 0.6), median(n),
  percentile_disc(0.1) WITHIN GROUP (ORDER BY n), percentile_disc(0.7) WITHIN GROUP (ORDER BY n),
  collect_set(n), collect_set(repeat(string(n), 4))
FROM spread GROUP BY k;
