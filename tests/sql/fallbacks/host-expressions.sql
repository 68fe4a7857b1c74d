-- Expressions that Spark evaluates stay inside the engine only where that serves other work.
CREATE TABLE t USING iceberg AS SELECT id, id % 3 k, string(id) text FROM range(0, 30, 1, 1);
SET spark.serac.disabledFunctions=length;

-- @fallback length is disabled
-- @plan SeracScan
-- @noplan SeracProject
-- @noplan SeracFilter
SELECT id, length(text) FROM t WHERE length(text) > 1;
-- @fallback so Spark evaluates it
-- @plan SeracProject
SELECT id + 1, length(text) FROM t;
-- @fallback so Spark evaluates it
-- @plan SeracFilter
-- @plan SeracHashAggregate
SELECT k, count(*) FROM t WHERE length(text) > 1 GROUP BY k;
-- The reason shows under another of Spark's operators too.
-- @fallback length is disabled
SELECT length(text) FROM t LIMIT 100;
