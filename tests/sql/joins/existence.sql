-- A subquery under OR or in the result gives each row a flag.
CREATE TABLE t USING iceberg AS SELECT id, nullif(id % 10, 3) k FROM range(0, 30, 1, 2);
CREATE TABLE u USING iceberg AS SELECT id, nullif(id % 8, 6) k FROM range(0, 90, 1, 2);

-- @rerun shuffled batches
-- @plan SeracBroadcastHashJoin
SELECT * FROM t WHERE id % 4 != 1 AND (id = 29 OR k IN (SELECT k FROM u WHERE id < 5));
-- @rerun shuffled
SELECT id, EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND u.id < t.id) FROM t;
-- @rerun
-- @plan SeracBroadcastNestedLoopJoin
SELECT * FROM t WHERE id = 29 OR k NOT IN (SELECT k FROM u WHERE id < 5);

-- A scalar subquery that may have several rows fails only where it has.
-- @rerun batches shuffled
SELECT id, (SELECT u.k FROM u WHERE u.k = t.k AND u.id > t.id + 80) FROM t WHERE id > 1;
-- @rerun batches
-- @error SCALAR_SUBQUERY_TOO_MANY_ROWS
SELECT id, (SELECT u.id FROM u WHERE u.k = t.k) FROM t;
