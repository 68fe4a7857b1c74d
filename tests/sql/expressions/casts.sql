-- Casts among numbers, booleans and strings.
CREATE TABLE integers (id INT, b BOOLEAN, i INT, l BIGINT) USING iceberg;
INSERT INTO integers VALUES
  (1, true, 0, 0), (2, false, -128, 127), (3, NULL, NULL, NULL), (4, true, 128, -32769),
  (5, true, 16777217, 9007199791611905), (6, true, -2147483648, -9223372036854775808),
  (7, true, 2147483647, 9223372036854775807);

CREATE TABLE reals (id INT, f FLOAT, d DOUBLE) USING iceberg;
INSERT INTO reals SELECT id, float(text), double(text) FROM VALUES
  (1, '-0.0'), (2, '1.005'), (3, '-2.675'), (4, '127.9'), (5, '-128.9'), (6, '1e-300'), (7, NULL),
  (8, 'NaN'), (9, '-Infinity'), (10, '32768'), (11, '2147483647.5'), (12, '-2147483648.5'),
  (13, '9223372036854775808'), (14, '-9223372036854775808'), (15, '2e23'), (16, '1e300'),
  (17, '2.82879384806159e17'), (18, '0.1'), (19, '999.995'), (20, '5e-39') AS texts (id, text);

CREATE TABLE decimals (id INT, n DECIMAL(18, 4), w DECIMAL(38, 19)) USING iceberg;
INSERT INTO decimals VALUES
  (1, 0, 0), (2, -1.005, 1.0049999999999999999), (3, 127.9999, -0.9999999999999999999),
  (4, NULL, NULL), (5, 999.995, 2147483647.9999999999999999999),
  (6, -99999999999999.9999, 9223372036854775808.5), (7, 2147483648, 16777217.0000000000000000001);

-- @rerun ansi
SELECT id, tinyint(b), int(b), bigint(b), float(b), double(b), cast(b AS DECIMAL(3, 2)),
  try_cast(b AS DECIMAL(2, 2)), boolean(i), boolean(l), bigint(i), float(i), double(i), float(l),
  double(l), cast(i AS DECIMAL(12, 2)), cast(l AS DECIMAL(20, 0)), cast(l AS DECIMAL(38, 19)),
  try_cast(i AS TINYINT), try_cast(l AS SMALLINT), try_cast(l AS INT), try_cast(l AS DECIMAL(18, 3))
FROM integers;

SELECT id, boolean(f), boolean(d), double(f), float(d), try_cast(f AS TINYINT), try_cast(f AS INT),
  try_cast(f AS BIGINT), try_cast(d AS TINYINT), try_cast(d AS SMALLINT), try_cast(d AS INT),
  try_cast(d AS BIGINT), try_cast(d AS DECIMAL(5, 2)), try_cast(d AS DECIMAL(38, 0)),
  try_cast(d AS DECIMAL(38, 38)), try_cast(f AS DECIMAL(5, 2)), try_cast(f AS DECIMAL(38, 18))
FROM reals;

SELECT id, cast(d AS DECIMAL(5, 2)) FROM reals WHERE id < 10;

SELECT id, boolean(n), boolean(w), float(n), double(n), float(w), double(w), bigint(n),
  cast(n AS DECIMAL(38, 24)), cast(w AS DECIMAL(22, 2)), try_cast(n AS TINYINT), try_cast(n AS INT),
  try_cast(w AS SMALLINT), try_cast(w AS INT), try_cast(w AS BIGINT), try_cast(n AS DECIMAL(5, 2)),
  try_cast(w AS DECIMAL(5, 2))
FROM decimals;

-- @error ansi CAST_OVERFLOW
SELECT id, tinyint(i), smallint(i), tinyint(l), smallint(l), int(l) FROM integers;

-- @error ansi CAST_OVERFLOW
SELECT id, tinyint(d), smallint(d), int(d), bigint(d), smallint(f), int(f), bigint(f) FROM reals;

-- @error ansi CAST_OVERFLOW
SELECT int(f) FROM reals WHERE id = 11;

-- @error ansi CAST_OVERFLOW
SELECT id, tinyint(n), int(n), smallint(w), int(w), bigint(w) FROM decimals;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT id, cast(i AS DECIMAL(9, 1)), cast(l AS DECIMAL(18, 0)) FROM integers;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT id, cast(d AS DECIMAL(5, 2)) FROM reals;

-- @error ansi NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION
SELECT id, cast(n AS DECIMAL(5, 2)), cast(w AS DECIMAL(38, 30)) FROM decimals;

-- @rerun
SELECT id, string(f), string(d), double(string(d)), round(d, 2) FROM reals;
