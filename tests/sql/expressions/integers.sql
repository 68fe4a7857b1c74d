-- Integer arithmetic at the limits of each type.
CREATE TABLE t (id INT, i INT, j INT, l BIGINT, m BIGINT) USING iceberg;
INSERT INTO t VALUES
  (1, 7, 2, 7, 2), (2, -7, 2, -7, 2), (3, 7, -2, 7, -2), (4, -7, -2, -7, -2),
  (5, NULL, 0, NULL, 0), (6, 1, NULL, 1, NULL),
  (7, 2147483647, 2, 9223372036854775807, 2),
  (8, -2147483648, -1, -9223372036854775808, -1),
  (9, 1, 0, 1, 0),
  (10, -1, -2147483648, -1, -9223372036854775808),
  (11, 127, 1, 32767, 1);

-- @rerun ansi batches
SELECT id, i + j, i - j, i * j, i / j, i DIV j, i % j, pmod(i, j), -i, +i, abs(i), 3 - i,
  l + m, l - m, l * m, l / m, l DIV m, l % m, pmod(l, m), -l, abs(l), l * 3, i + l,
  tinyint(i) * tinyint(j), pmod(tinyint(i), tinyint(j)), smallint(i) % smallint(j), -smallint(i)
FROM t WHERE id < 7;

-- @rerun ansi
SELECT id, try_add(i, j), try_subtract(i, j), try_multiply(i, j), try_divide(i, j), try_mod(i, j),
  try_add(l, m), try_subtract(m, l), try_multiply(l, m), try_mod(l, m),
  try_add(try_cast(i AS TINYINT), 1Y), try_multiply(try_cast(l AS SMALLINT), 2S)
FROM t;

SELECT id, i % j, pmod(i, j), i DIV j, l % m, pmod(l, m) FROM t WHERE j != 0;

-- @error ansi ARITHMETIC_OVERFLOW
SELECT id, i + j, i * j, j - i FROM t;

-- @error ansi ARITHMETIC_OVERFLOW
SELECT id, l * m, l + m, m - l FROM t;

-- @error ansi BINARY_ARITHMETIC_OVERFLOW
SELECT tinyint(i) + tinyint(j), smallint(l) + smallint(m) FROM t WHERE id = 11;

-- @error ansi ARITHMETIC_OVERFLOW
SELECT id, -i, -l FROM t;

-- @error ansi ARITHMETIC_OVERFLOW
SELECT id, abs(l), abs(i) FROM t;

-- @error ansi ARITHMETIC_OVERFLOW
SELECT l DIV m FROM t WHERE id = 8;

-- @error ansi DIVIDE_BY_ZERO
SELECT l DIV m, i / j FROM t WHERE id = 9;

-- @error ansi REMAINDER_BY_ZERO
SELECT id, i % j, l % m FROM t;

-- @error ansi REMAINDER_BY_ZERO
SELECT id, pmod(l, m), pmod(i, j) FROM t;
