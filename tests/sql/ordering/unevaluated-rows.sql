-- Rows that Spark never evaluates raise no error, though they share a batch with rows that it does.
CREATE TABLE t USING iceberg AS SELECT id, 5 - id d, 1 k FROM range(0, 10, 1, 1);
CREATE TABLE one USING iceberg AS SELECT 1 k, 100L n;

-- @rerun batches
SELECT 100 DIV d FROM t LIMIT 5;
-- @error DIVIDE_BY_ZERO
SELECT 100 DIV d FROM t LIMIT 6;
SELECT id FROM t WHERE 100 DIV d > 0 LIMIT 3;
SELECT sum(q) FROM (SELECT 100 DIV d q FROM t LIMIT 5);
-- @error DIVIDE_BY_ZERO
SELECT 100 DIV d FROM t ORDER BY id LIMIT 5;
SELECT 100 DIV d FROM (SELECT d FROM t ORDER BY id LIMIT 5);
SELECT 100 DIV d FROM t WHERE d != 0;
SELECT id FROM t WHERE d != 0 AND 100 DIV d > 30;
SELECT sum(100 DIV d) FILTER (WHERE d != 0) FROM t;

-- A join's condition sees only pairs whose keys match.
SELECT id FROM t JOIN one ON t.id = one.k AND n DIV d > 0;
-- @error DIVIDE_BY_ZERO
SELECT id FROM t JOIN one ON t.k = one.k AND n DIV d > 0;

-- Whichever end a semi join starts from, it finds a match before the zero.
SELECT * FROM one LEFT SEMI JOIN t ON t.k = one.k AND n DIV d != 0;
