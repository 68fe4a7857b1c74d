-- A side that turns out to be empty, or to hold only null keys.
CREATE TABLE t USING iceberg AS SELECT id, nullif(id % 5, 3) k FROM range(0, 20, 1, 2);
CREATE TEMPORARY VIEW nothing AS SELECT * FROM t WHERE id % 2 = 5;
CREATE TEMPORARY VIEW nulls AS SELECT * FROM t WHERE id % 5 = 3;
-- Adaptive execution would remove most of these joins.
SET spark.sql.adaptive.enabled=false;

-- @rerun shuffled
SELECT count(*) FROM t JOIN nothing USING (k);
SELECT * FROM t LEFT JOIN nothing USING (k);
SELECT * FROM nothing LEFT JOIN t USING (k);
SELECT * FROM nothing FULL JOIN t USING (k);
SELECT * FROM t LEFT SEMI JOIN nothing USING (k);
SELECT * FROM t LEFT ANTI JOIN nothing USING (k);
SELECT * FROM nothing LEFT ANTI JOIN t USING (k);
SELECT * FROM t FULL JOIN nulls USING (k);

SET spark.sql.adaptive.enabled=true;
-- @rerun shuffled decide
-- @anyplan
SELECT count(*) FROM t JOIN nothing USING (k);
-- @anyplan
SELECT * FROM t LEFT JOIN nothing USING (k);
-- @anyplan
SELECT * FROM t LEFT ANTI JOIN nulls USING (k);
