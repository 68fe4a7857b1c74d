-- Moments and regressions. One file makes the order of the rows, and so the rounding, certain.
CREATE TABLE t USING iceberg AS SELECT /*+ COALESCE(1) */ * FROM (
  SELECT CAST(id % 7 AS INT) k, if(id % 11 = 0, NULL, sin(id) * 100 + id) x,
    if(id % 13 = 0, NULL, cos(id * 3) - id / 9) y, CAST(id * 37 % 101 AS INT) n,
    CAST(id / 7 AS DECIMAL(9,2)) d
  FROM range(0, 300, 1, 1)
  UNION ALL VALUES (10, 1D, 2D, 1, 1.5), (11, NULL, 2D, NULL, NULL), (12, double('NaN'), 1D, 3, 2),
    (12, 4D, double('Infinity'), 4, 3), (13, 5D, 1D, 6, 7), (13, 5D, 2D, 6, 7));

-- @rerun batches
-- @plan SeracHashAggregate
SELECT k, stddev(x), stddev_pop(n), variance(d), var_pop(x), skewness(x), kurtosis(y),
  covar_samp(x, y), covar_pop(n, y), regr_count(y, x), regr_avgx(y, x), regr_avgy(y, x),
  regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x), regr_r2(y, x), regr_slope(y, x),
  regr_intercept(y, x), stddev(x) FILTER (WHERE n > 50), corr(x, y) FILTER (WHERE k != 13)
FROM t GROUP BY k;

-- @rerun
SELECT stddev(x), kurtosis(x), corr(x, y), regr_slope(y, x), regr_count(y, x) FROM t WHERE n % 200 = 150;

-- @rerun ansi
-- @error ansi DIVIDE_BY_ZERO
SELECT corr(x, y) FROM t WHERE k = 13;
