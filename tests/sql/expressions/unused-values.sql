-- A column that can fail raises an error on just the rows for which Spark's generated code uses it.
CREATE TABLE t USING iceberg AS
  SELECT id, id % 4 k, id % 4 n, nullif(id % 4, 0) guard, if(id % 4 = 0, 'none', string(id)) s
  FROM range(0, 40, 1, 1);
CREATE TABLE wanted USING iceberg AS SELECT id + 1 k, id tag FROM range(0, 3, 1, 1);
CREATE TABLE every USING iceberg AS SELECT id k, id tag FROM range(0, 4, 1, 1);
CREATE TEMPORARY VIEW shares AS SELECT id, k, n, 100 DIV n share, int(s) number FROM t;
CREATE TEMPORARY VIEW totals AS SELECT k, sum(n) n, count(*) c, sum(id) / sum(n) r FROM t GROUP BY k;
-- Key filters would hide the rows first.
SET spark.serac.runtimeFilter.enabled=false;

-- The results of a grouped hash aggregate wait for HAVING and for joins.
SELECT k, sum(id) / sum(n), tinyint(max(length(s)) * 60) FROM t GROUP BY k HAVING sum(n) > 0;
SELECT k, sum(id) / sum(n) r FROM t GROUP BY ROLLUP(k) HAVING sum(n) != 0 ORDER BY r, k LIMIT 9;
SELECT k, sum(id) / count(DISTINCT guard) FROM t GROUP BY k HAVING count(DISTINCT guard) > 0;
SELECT k FROM totals WHERE n > 0 AND r > 9;
SELECT /*+ BROADCAST(wanted) */ r, tag FROM totals JOIN wanted USING (k);
-- @error DIVIDE_BY_ZERO
SELECT k FROM totals WHERE r > 9 AND n > 0;
-- @error DIVIDE_BY_ZERO
SELECT k FROM totals WHERE n = 0 OR r > 9;

-- Those of any other aggregate do not, nor does an aggregate function's own value.
-- @error DIVIDE_BY_ZERO
SELECT sum(id) / sum(n) FROM t WHERE k = 0 HAVING sum(n) > 0;
-- @error CAST_INVALID_INPUT
SELECT k, int(max(s)) FROM t GROUP BY k HAVING sum(n) > 0;
-- @error INVALID_ARRAY_INDEX
SELECT k, collect_list(guard)[0] FROM t GROUP BY k HAVING sum(n) > 0;

-- A projection's column is computed inside the one expression that uses it, or else ahead of them.
SELECT /*+ BROADCAST(every) */ if(tag > 0, share, 0), CASE WHEN tag > 0 THEN number END
FROM shares JOIN every USING (k);
SELECT if(n > 0, r, 0) FROM totals WHERE c > 1;
-- @error DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(every) */ if(tag > 0, share, 0), if(tag > 1, share, 0)
FROM shares JOIN every USING (k);
-- @error DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(every) */ sum(if(tag > 0, share, 0)) FROM shares JOIN every USING (k);

-- So is a part that a projection repeats, and a column that a join names.
-- @error DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(wanted) */ a, b
FROM (SELECT k, 100 DIV n + 1 a, 100 DIV n + 2 b FROM t) JOIN wanted USING (k);
-- @error DIVIDE_BY_ZERO
SELECT n > 0 AND 100 DIV n > 40, n > 1 AND 100 DIV n > 30 FROM t;
SELECT if(n > 0, 100 DIV n, 0), if(n > 1, 100 DIV n, 0) FROM t;
-- @error DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(wanted) */ id FROM shares JOIN wanted
ON shares.k = wanted.k AND coalesce(share, 0) > tag;

-- Nested loops and samples drop rows first. A generator, or a lambda above, does not.
SELECT /*+ BROADCAST(wanted) */ share, tag FROM shares JOIN wanted ON shares.k >= wanted.k;
SELECT share FROM (SELECT 100 DIV id share FROM t) TABLESAMPLE (10 PERCENT) REPEATABLE (1);
-- @error DIVIDE_BY_ZERO
SELECT share, explode_outer(array_repeat(id, int(n))) FROM shares;
-- @error DIVIDE_BY_ZERO
SELECT share, item FROM shares LATERAL VIEW explode(array_repeat(id, int(n))) AS item;
-- @error DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(every) */ transform(array(tag), x -> if(x > 0, share, 0))
FROM shares JOIN every USING (k);

-- A test for null comes just before the condition that names its column, or else last.
SELECT id FROM t WHERE int(s) IS NOT NULL AND n + id * 0 > 0;
-- @error DIVIDE_BY_ZERO
SELECT id FROM t WHERE guard IS NOT NULL AND 100 DIV n > 40;

-- `first`, `max_by` and `min_by` evaluate their value only on a row that they keep.
SELECT first(string(100 DIV (id - 7))), max_by(int(s), guard), min_by(100 DIV n, guard) FROM t;
SELECT first(int(s)) FILTER (WHERE id > 0), max(upper(s)) FROM t;
-- @error CAST_INVALID_INPUT
SELECT k, first(int(s)) FROM t GROUP BY k;
-- @error DIVIDE_BY_ZERO
SELECT max_by(100 DIV (id - 7), id) FROM t;
-- @error DIVIDE_BY_ZERO
SELECT first(100 DIV (id - 7), true) FROM t;

-- A part that branches share fails only in a branch that a row takes.
SELECT CASE WHEN n = 1 THEN int(s) WHEN n > 1 THEN int(s) + 1 END, if(n = 2, int(s), 0) FROM t;
SELECT int(s) + 1, int(s) FROM t WHERE n > 0 AND int(s) > 5;
SELECT transform(array(n, 1), x -> 6 DIV x) FROM t WHERE id > 0 LIMIT 3;
-- @error DIVIDE_BY_ZERO
SELECT transform(array(n, 1), x -> 6 DIV x) FROM t WHERE id > 0 LIMIT 4;
-- A lambda is interpreted, so its concat does not stop at a null.
SELECT concat(string(guard), 6 DIV n) FROM t;
-- @error DIVIDE_BY_ZERO
SELECT transform(array(n), x -> concat(string(guard), 6 DIV x)) FROM t;
SELECT transform(array(n + 1), x -> concat(string(guard), 6 DIV x)) FROM t;

SELECT k, r FROM totals WHERE n + rand() >= 1;

-- A reader that stays in Spark takes the definition with it.
-- @fallback not deterministic
-- @plan SeracHashAggregate
SELECT k, r FROM totals WHERE n + sin(randn(1)) / 4 >= 0.5;
-- @fallback Spark decides
SELECT /*+ BROADCAST(every) */ share FROM shares JOIN every USING (k) WHERE tag + sin(randn(1)) / 4 >= 0.5;
-- @fallback sentences
SELECT k, r FROM totals WHERE size(sentences(string(n))) = 1 AND n != 0;

-- Without generated code, every column is computed where it is defined.
SET spark.sql.codegen.wholeStage=false;
-- @error DIVIDE_BY_ZERO
SELECT k, r FROM totals WHERE n > 0;
