-- Decimal arithmetic: rounding, precision loss, and values that pass 64 and 128 bits.
CREATE TABLE v (id INT, small DECIMAL(15, 2), whole DECIMAL(38, 0), mixed DECIMAL(38, 18),
  tiny DECIMAL(38, 38)) USING iceberg;
INSERT INTO v
SELECT id, small, whole, cast(mixed AS DECIMAL(38, 18)), cast(tiny AS DECIMAL(38, 38)) FROM VALUES
  (1, 1.25, 3, '5e-7', '0.5'),
  (2, -0.07, -7, '-2.000000000000000005', '-5e-38'),
  (3, 9999999999999.99, 9223372036854775807, '9.223372036854775808', '0.33333333333333333333333'),
  (4, -9999999999999.99, 99999999999999999999999999999999999999,
    '99999999999999999999.999999999999999999', '0.99999999999999999999999999999999999999'),
  (5, 0, 0, '0', '0'),
  (6, NULL, NULL, NULL, NULL) AS texts (id, small, whole, mixed, tiny);
CREATE TABLE t USING iceberg AS
SELECT a.id * 10 + b.id AS id, a.small AS s, b.small AS s2, a.whole AS w, b.whole AS w2,
  a.mixed AS m, b.mixed AS m2, a.tiny AS y, b.tiny AS y2
FROM v a CROSS JOIN v b;

-- @rerun ansi batches spark.sql.decimalOperations.allowPrecisionLoss=false
SELECT id, s + s2, s - s2, s * s2, 1 - s, s * 0.001, -s, abs(s), try_divide(s, s2), try_mod(s, s2),
  try_multiply(s * (1 - s2), 1 + s2), try_add(w, w2), try_subtract(w, m2), try_add(m, y2),
  try_subtract(y, y2), try_multiply(w, w2), try_multiply(m, m2), try_multiply(y, y2),
  try_multiply(w, y2), try_divide(w, w2), try_divide(m, m2), try_divide(y, w2), try_divide(w, y2),
  try_divide(s, m2), try_mod(w, w2), try_mod(m, m2), try_mod(y, m2), s < m2, w = s2, m >= y2
FROM t;

-- @rerun ansi
SELECT id, s / s2, s DIV s2, s % s2, pmod(s, s2), w DIV w2, pmod(w, w2), m DIV m2, pmod(m, m2)
FROM t WHERE s2 != 0;

-- Stock rounds a negated decimal to 34 digits, and Serac does not.
SELECT id, -whole, abs(whole), -mixed, abs(mixed), -tiny, abs(tiny) FROM v WHERE id != 4;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT id, w + w2, w - w2 FROM t;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT id, m * m2, s * (1 - s2) * (1 + s2) FROM t;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT id, w / y2 FROM t WHERE y2 != 0;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT pmod(s, w2) FROM t WHERE id = 24;

-- @error ansi DIVIDE_BY_ZERO
SELECT id, s / s2, s DIV s2 FROM t;

-- @error ansi REMAINDER_BY_ZERO
SELECT id, m % m2, pmod(s, s2) FROM t;

-- Spark sums narrow decimals as longs, and averages them as doubles.
SELECT id % 10, sum(narrow), avg(narrow), sum(s), avg(s)
FROM (SELECT *, cast(s / 1000000000 AS DECIMAL(7, 2)) AS narrow FROM t) GROUP BY 1;
