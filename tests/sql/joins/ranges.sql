-- Joins whose pairs are found by comparisons between the sides, with and without keys.
CREATE TABLE points USING iceberg AS
SELECT int(id) AS id, int(id % 3) AS k, IF(id % 17 = 0, NULL, int(id * 7 % 101)) AS n FROM range(120);
CREATE TABLE spans USING iceberg AS
SELECT int(id) AS id, int(id % 2) AS k, IF(id % 19 = 0, NULL, int(id * 13 % 97)) AS lo,
  CASE WHEN id % 11 = 0 THEN NULL WHEN id % 23 = 0 THEN 1000 ELSE int(id * 13 % 97 + id % 5 - 1) END AS hi
FROM range(70);
CREATE TABLE typed USING iceberg AS
SELECT id, date_add(DATE '2024-03-01', n) AS day, timestamp_seconds(1710000000 + n * 1800) AS time,
  CAST((n - 50) / 4 AS DECIMAL(9, 2)) AS price,
  CAST(n - 50 AS DECIMAL(38, 0)) * IF(id % 2 = 0, 1, 100000000000000000000000) AS wide,
  CASE id % 9 WHEN 0 THEN double('NaN') WHEN 1 THEN -0.0D WHEN 2 THEN 0.0D WHEN 3 THEN double('-inf')
    ELSE n / 8D - 5 END AS real,
  concat(IF(id % 4 = 0, '', 'https://example.com/'), n) AS text
FROM points WHERE id < 60;
CREATE TABLE extremes USING iceberg AS
SELECT id, lo, hi FROM spans UNION ALL VALUES (70, 2147483647, 2147483647), (71, -2147483648, 5);

-- @rerun batches shuffled
SELECT p.id, s.id FROM points p JOIN spans s ON p.n BETWEEN s.lo AND s.hi;
SELECT /*+ BROADCAST(p) */ p.id, s.id FROM points p FULL JOIN spans s ON p.n >= s.lo AND p.n < s.hi;
SELECT p.id, s.id FROM points p LEFT JOIN spans s
ON p.k = s.k AND p.n >= s.lo AND (p.n < s.hi OR s.hi IS NULL);
-- @rerun
SELECT /*+ BROADCAST(s) */ p.id, s.id FROM points p RIGHT JOIN spans s ON p.n > s.lo AND p.n <= s.hi;
SELECT a.id, b.id FROM spans a JOIN spans b ON a.id < b.id AND a.lo <= b.hi AND b.lo <= a.hi;
SELECT p.id, count(s.id) FROM points p LEFT JOIN spans s ON p.n < s.lo GROUP BY p.id;
SELECT id FROM points p WHERE id = 0 OR EXISTS (SELECT 1 FROM spans s WHERE p.n BETWEEN s.lo AND s.lo + 1);
SELECT /*+ BROADCAST(p) */ id FROM points p ANTI JOIN spans s ON p.n > s.lo AND p.n < s.hi AND s.hi < 500;
SELECT /*+ SHUFFLE_HASH(p) */ id FROM spans s SEMI JOIN points p ON p.k = s.k AND p.n BETWEEN s.lo AND s.hi;

-- Each type.
SELECT 1, a.id, b.id FROM typed a JOIN typed b ON a.day BETWEEN b.day - 2 AND b.day + 3
UNION ALL SELECT 2, a.id, b.id FROM typed a JOIN typed b
  ON a.time > b.time AND a.time <= b.time + INTERVAL 2 HOURS
UNION ALL SELECT 3, a.id, b.id FROM typed a JOIN typed b ON a.price < b.price AND a.wide >= b.wide
UNION ALL SELECT 4, a.id, b.id FROM typed a JOIN typed b ON a.real >= b.real AND a.real < b.real + 1
UNION ALL SELECT 5, a.id, b.id FROM typed a JOIN typed b ON a.real <= b.real AND float(a.real) >= float(b.real)
UNION ALL SELECT 6, a.id, b.id FROM typed a JOIN typed b ON a.text > b.text AND a.text <= concat(b.text, '5');

-- Differences. Clocks go forward within these times.
SET spark.sql.session.timeZone=America/New_York;
SELECT 1, a.id, b.id FROM typed a JOIN typed b ON datediff(a.day, b.day) BETWEEN -1 AND 4
UNION ALL SELECT 2, a.id, b.id FROM typed a JOIN typed b ON abs(a.time - b.time) < INTERVAL 90 MINUTES
UNION ALL SELECT 3, a.id, b.id FROM typed a JOIN typed b ON abs(bigint(a.time) - bigint(b.time)) <= 3600;
RESET spark.sql.session.timeZone;

-- Errors are raised for the pairs that reach them in Spark, and no others.
-- @rerun ansi
-- @error ansi ARITHMETIC_OVERFLOW
SELECT p.id, s.id FROM points p JOIN extremes s ON p.n - s.lo BETWEEN -3 AND 3;
-- @error ansi ARITHMETIC_OVERFLOW
SELECT p.id, s.id FROM points p JOIN extremes s ON p.n <= s.lo + 1 AND p.n >= s.lo;
SELECT p.id, s.id FROM points p JOIN extremes s ON p.n >= s.lo AND p.n <= s.lo + 1;
SELECT /*+ BROADCAST(p) */ p.id, s.id FROM points p JOIN extremes s ON p.n >= s.lo AND p.n <= s.lo + 1;
-- @error ansi DIVIDE_BY_ZERO
SELECT p.id, s.id FROM points p JOIN spans s ON 1 / (p.n - s.lo + 50) > 0 AND p.n BETWEEN s.lo AND s.lo + 1;
-- Only a row with a null reaches the division.
-- @error ansi DIVIDE_BY_ZERO
SELECT p.id, s.id FROM points p LEFT JOIN spans s
ON p.n BETWEEN s.lo AND s.hi AND 1 / (nvl(p.n, -1) + 1 + s.id * 0) > 0;
-- The first match in the build side's order comes before the pair that fails, which sorts first.
SELECT /*+ BROADCAST(s) */ id FROM points p SEMI JOIN (SELECT int(id) AS i FROM range(0, 40, 1, 1)) s
ON p.id > -s.i - 1 AND 1 / (p.id * 0 + 39 - s.i) > 0;
