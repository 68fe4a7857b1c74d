-- Rankings, offsets and group limits.
CREATE TABLE t USING iceberg AS SELECT CAST(id AS INT) id,
  if(id % 17 = 0, NULL, concat('a partition named ', id % 5)) p, CAST(id * id % 61 AS INT) tiny,
  if(id % 7 = 0, NULL, CAST(id * 31 % 9 AS INT)) o,
  element_at(array(0D, -0D, double('NaN'), -double('NaN'), 1D, NULL), CAST(id % 6 + 1 AS INT)) f,
  if(id % 3 = 0, NULL, repeat('v', CAST(id % 20 AS INT))) s,
  if(id % 4 = 0, NULL, CAST(id * 1000000000000000000000BD AS DECIMAL(30,2))) d
FROM range(0, 120, 1, 2);

-- @rerun batches
-- @plan SeracWindow
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w,
  rank() OVER (PARTITION BY f ORDER BY s DESC), dense_rank() OVER (ORDER BY f, d NULLS LAST),
  percent_rank() OVER (PARTITION BY tiny, o ORDER BY f)
FROM t WINDOW w AS (PARTITION BY p ORDER BY o);

SELECT id, row_number() OVER w, ntile(1) OVER w, ntile(5) OVER w, ntile(100) OVER w,
  lag(s) OVER w, lead(s, 2, 'none') OVER w, lag(d, 3, d) OVER w, lead(o, 0, -1) OVER w,
  lag(o, -2) OVER w, lead(o, 1000, 7) OVER w, lag(s, 2) IGNORE NULLS OVER w,
  lead(d, 3, 1) IGNORE NULLS OVER w, lag(o, 0, 5) IGNORE NULLS OVER w,
  nth_value(s, 3) OVER w, nth_value(s, 2) IGNORE NULLS OVER w,
  nth_value(o, 4) IGNORE NULLS OVER (PARTITION BY p ORDER BY id ROWS BETWEEN 2 PRECEDING AND 3 FOLLOWING),
  nth_value(o, 9) OVER (PARTITION BY p ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
  nth_value(s, 5) IGNORE NULLS OVER (PARTITION BY p ORDER BY id ROWS UNBOUNDED PRECEDING),
  first(s) OVER w, last(s) OVER w, first(d) IGNORE NULLS OVER w, last(d) IGNORE NULLS OVER w
FROM t WINDOW w AS (PARTITION BY p ORDER BY id);

-- A cutoff keeps all peers, among which are both zeros and all NaNs.
-- @plan SeracWindowGroupLimit
SELECT * FROM (SELECT id, rank() OVER (PARTITION BY p ORDER BY f DESC) r FROM t) WHERE r <= 2;
-- @plan SeracWindowGroupLimit
SELECT * FROM (SELECT id, dense_rank() OVER (ORDER BY f) r FROM t) WHERE r < 3;
-- @plan SeracWindowGroupLimit
SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY f ORDER BY o, id) r FROM t) WHERE r = 2;
