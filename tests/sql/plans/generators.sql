-- explode and its relatives, over null, empty and null-holding collections.
CREATE TABLE t USING iceberg AS
  SELECT id,
    CASE WHEN id != 2 THEN slice(array(id, NULL, -id, 7), 1, int(id % 5)) END numbers,
    CASE WHEN id = 3 THEN map() WHEN id != 4 THEN
      map('k', array(id), concat('a key of some length ', id), NULL) END entries,
    CASE WHEN id % 3 != 0 THEN
      array(named_struct('n', CAST(id * 1e20 AS DECIMAL(30,2)), 's', string(id)), NULL) END pairs
  FROM range(0, 12, 1, 2);

-- @rerun batches
-- @plan SeracGenerate
SELECT id, posexplode_outer(numbers) FROM t WHERE id != 6;
SELECT id, place, key, number FROM t
LATERAL VIEW OUTER posexplode(entries) AS place, key, list LATERAL VIEW explode(list) AS number;
-- @plan SeracExpand
SELECT id, stack(3, id, 'one', NULL, string(id), id * 2) FROM t;

-- @rerun
SELECT id, inline_outer(pairs) FROM t;
-- Generators that differ only in being outer must not be taken for each other.
SELECT n, count(*) FROM (SELECT explode(numbers) n FROM t) GROUP BY n
UNION ALL SELECT n, count(*) FROM (SELECT explode_outer(numbers) n FROM t) GROUP BY n;
-- @plan SeracGenerate
(SELECT id % 4 FROM t) EXCEPT ALL (SELECT id % 2 FROM t WHERE id < 4);
