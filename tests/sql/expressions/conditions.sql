-- Logic, conditionals and IN, and the rows that each lets reach an operand that can fail.
CREATE TABLE t (id INT, p BOOLEAN, q BOOLEAN, n INT, d INT, s STRING, w DECIMAL(30, 1))
USING iceberg;
INSERT INTO t VALUES
  (1, true, true, 6, 3, 'a', 1.5), (2, true, false, -6, 2, '', NULL),
  (3, true, NULL, NULL, 1, NULL, 99999999999999999999999), (4, false, true, 1, 0, 'b', -2),
  (5, false, false, 0, 0, 'a long string, the first', 0), (6, false, NULL, 2, NULL, 'é', NULL),
  (7, NULL, true, NULL, 0, 'a long string, the other', 3), (8, NULL, false, 4, 4, 'a', 4),
  (9, NULL, NULL, NULL, NULL, NULL, NULL);

-- @rerun batches
SELECT id, p AND q, p OR q, NOT p, (p AND NOT q) OR (q AND NOT p) OR n > 5, p < q, p <=> q,
  n IS NULL, s IS NOT NULL, n BETWEEN d AND 6, if(p, s, 'other'), nullif(n, d), nvl(w, n),
  CASE WHEN p THEN w WHEN q THEN n END, CASE d WHEN 0 THEN 'zero' WHEN 1 THEN s ELSE 'many' END,
  coalesce(p, q, false), coalesce(s, 'a default of some length')
FROM t;

SELECT id, n IN (1, 6), n IN (1, NULL), n NOT IN (1, 6), n IN (d, 6), n IN (d, NULL),
  n IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), n IN (1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, NULL),
  s IN ('a', 'a long string, the first'), w IN (1.5, 99999999999999999999999),
  s IN ('', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'é', 'a long string, the other'),
  w IN (1.5, 99999999999999999999999, -2, 5, 6, 7, 8, 9, 10, 11, 12)
FROM t;

SELECT id, if(d = 0, NULL, n / d), CASE WHEN d = 0 THEN 0 WHEN n / d > 1 THEN n % d END,
  d = 0 OR n / d > 1, d != 0 AND n DIV d > 1, coalesce(n, 12 DIV (id - 4)),
  nullif(d, 0) + 12 DIV d, try_divide(24 DIV d, d), if(id > 0, id, 1 DIV 0)
FROM t;

SELECT id FROM t WHERE d = 0 OR (n / d > 1 AND p) OR s = 'é';

SELECT id FROM t WHERE d != 0 AND n / d > 0;

-- @rerun ansi
-- A null does not decide AND.
-- @error ansi DIVIDE_BY_ZERO
SELECT p AND 1 / d > 0 FROM t WHERE id > 6;

-- @error ansi DIVIDE_BY_ZERO
SELECT 1 / d + n FROM t WHERE id > 6;

-- @rerun aqe
SELECT id, (SELECT max(s) FROM t WHERE id > 8), w < (SELECT avg(w) FROM t),
  n IN (1, (SELECT max(n) FROM t WHERE id < 8))
FROM t;

-- Spark merges these two into one subquery, and packs its results into a struct itself.
-- @plan SeracProject
SELECT id, n - (SELECT sum(d) FROM t), (SELECT avg(d) FROM t) FROM t;

-- @rerun
SET spark.serac.disabledFunctions=abs,Coalesce;

-- @fallback abs is disabled
SELECT abs(n) FROM t;

-- @fallback coalesce is disabled
SELECT coalesce(n, d) FROM t;
