-- Dates, timestamps and intervals, as bounds and as addends, across a change of the clocks.
SET spark.sql.session.timeZone=Europe/Berlin;
CREATE TABLE t USING iceberg AS SELECT CAST(id AS INT) id,
  if(id % 9 = 0, NULL, date_add(DATE'2024-01-25', CAST(id * id % 70 AS INT))) day,
  if(id % 8 = 0, NULL, timestamp_seconds(1711670400 + id * 7200)) at
FROM range(0, 60, 1, 1);

SELECT id, sum(id) OVER (ORDER BY day RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING),
  sum(id) OVER (ORDER BY day RANGE INTERVAL 2 DAYS PRECEDING),
  sum(id) OVER (ORDER BY day DESC RANGE INTERVAL 1 MONTH PRECEDING),
  sum(id) OVER (ORDER BY at RANGE BETWEEN INTERVAL 24 HOURS PRECEDING AND INTERVAL 3 HOURS FOLLOWING),
  count(*) OVER (ORDER BY at RANGE BETWEEN CURRENT ROW AND INTERVAL 1 MONTH FOLLOWING),
  sum(id) OVER (ORDER BY day - DATE'2024-01-01' RANGE INTERVAL 5 DAYS PRECEDING),
  sum(make_ym_interval(0, id)) OVER (ORDER BY id ROWS 6 PRECEDING)
FROM t;

SELECT id % 3, sum(day - DATE'2024-01-01'), avg(day - DATE'2024-01-01'),
  avg(make_ym_interval(0, id)), try_sum(make_ym_interval(0, id * 30000000)),
  try_avg(make_ym_interval(0, id * 30000000)), median(make_ym_interval(0, id))
FROM t GROUP BY 1;

-- @error INTERVAL_ARITHMETIC_OVERFLOW
SELECT sum(make_ym_interval(0, id * 30000000)) FROM t;
