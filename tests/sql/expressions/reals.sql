-- Floating-point arithmetic and comparison, with NaN, infinities and signed zeros.
CREATE TABLE v (id INT, d DOUBLE, f FLOAT) USING iceberg;
INSERT INTO v SELECT id, double(text), float(text) FROM VALUES
  (1, '0.0'), (2, '-0.0'), (3, 'NaN'), (4, 'Infinity'), (5, '-Infinity'), (6, '0.1'), (7, '-5.5'),
  (8, '3e38'), (9, '-1e-40'), (10, '2'), (11, NULL) AS texts (id, text);
CREATE TABLE t USING iceberg AS
SELECT a.id * 100 + b.id AS id, a.d, b.d AS e, a.f, b.f AS g FROM v a CROSS JOIN v b;

-- @rerun ansi
SELECT id, d + e, d - e, d * e, -d, abs(d), f + g, f - g, f * g, -f, abs(f), try_divide(d, e),
  try_mod(d, e), try_mod(f, g), d / 4, f + d
FROM t;

SELECT id, d / e, d % e, pmod(d, e), f / g, f % g, pmod(f, g) FROM t WHERE e != 0;

-- @error ansi DIVIDE_BY_ZERO
SELECT d / e, f / g FROM t WHERE id = 602;

-- @error ansi REMAINDER_BY_ZERO
SELECT f % g, pmod(d, e) FROM t WHERE id = 602;

-- @rerun batches
SELECT id, d = e, d != e, d < e, d <= e, d > e, d >= e, d <=> e,
  f = g, f < g, f <= g, f > g, f >= g, f <=> g, d > 0, d <= double('NaN'), f = float('-0.0')
FROM t;

SELECT id, d IN (0.0D, double('NaN')), f IN (float('-0.0'), 2F),
  d IN (0D, 1D, 2D, 3D, 4D, 5D, 6D, 7D, 8D, 9D, 10D, double('NaN'))
FROM v;

SELECT d, f, count(*) FROM t GROUP BY d, f;
