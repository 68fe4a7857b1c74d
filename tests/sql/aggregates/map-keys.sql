-- Grouping by maps, which have no order in the engine.
CREATE TABLE t USING iceberg AS
SELECT id, map('k', string(id % 2), 'j', 'x') m, array(map(id % 3, 1)) ms, string(id) s FROM range(0, 12, 1, 1);

-- @mixed
SELECT m['k'], count(*) FROM t GROUP BY m;

-- Spark sorts for an aggregate of strings.
-- @fallback no order for MAP
SELECT m['k'], max(s) FROM t GROUP BY m;

-- @fallback no order for ARRAY<MAP
SELECT min(s), count(DISTINCT id) FROM t GROUP BY ms;
