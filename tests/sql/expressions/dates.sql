-- Parts of dates, and date arithmetic.
CREATE TABLE t (id INT, d DATE, n INT) USING iceberg;
INSERT INTO t VALUES
  (1, DATE'1970-01-01', 0), (2, DATE'1969-12-31', -1), (3, DATE'2000-02-29', 12),
  (4, DATE'1900-01-31', 1), (5, DATE'1582-10-04', 7), (6, DATE'0001-01-01', 400),
  (7, DATE'9999-12-31', -10), (8, NULL, 1), (9, DATE'2024-12-31', NULL),
  (10, DATE'2025-03-31', 2147483647);

-- @rerun ansi batches
SELECT id, year(d), quarter(d), month(d), day(d), dayofyear(d), dayofweek(d), weekday(d),
  extract(YEAR FROM d), datediff(d, DATE'2000-01-01'), year(date_add(d, n)), day(date_sub(d, n)),
  d > DATE'1969-12-31', d IN (DATE'2000-02-29', DATE'0001-01-01')
FROM t;

SELECT id, date_add(d, n), date_sub(d, 1Y), d + n, add_months(d, n),
  d + INTERVAL '1-1' YEAR TO MONTH, d - INTERVAL '1' MONTH, d + INTERVAL '90' DAY,
  d - INTERVAL '1' DAY
FROM t WHERE id < 10;

-- @rerun
SET spark.sql.session.timeZone=America/Sao_Paulo;
SELECT id, d + make_ym_interval(0, n), date(string(d)) + INTERVAL 14 DAYS, d - DATE'2000-01-01',
  date_format(d + INTERVAL '25' HOUR, 'EEE d MMM yyyy HH:mm XXX'), unix_timestamp(d),
  convert_timezone('IST', cast(d AS TIMESTAMP_NTZ)), to_date(date_format(d, 'yyyyMMdd'), 'yyyyMMdd')
FROM t WHERE id < 10;

SELECT w.start, w.end FROM (SELECT window(timestamp(d), '5 hours') AS w FROM t WHERE id < 4);

-- @error CAST_INVALID_INPUT
SELECT timestamp(string(n)) FROM t WHERE id < 4;
