-- Fields of structs are read as columns of their own, so that conditions on them prune.
CREATE TABLE t USING iceberg PARTITIONED BY (s.part) AS SELECT id,
  if(id % 5 = 0, NULL, named_struct('part', id % 2, 'a', nullif(id, 7), 'inner',
    if(id % 3 = 0, NULL, named_struct('b', string(id), 'items', array(id, 1))))) s
  FROM range(0, 40, 1, 1);

-- @plan s.inner.b#
SELECT id, s.inner.b, s.part FROM t WHERE s.a > 20 OR s.a IS NULL;
-- The struct is needed whole, and in parts.
SELECT s, s.inner, s.inner.items FROM t WHERE s.inner.b LIKE '1%' AND s IS NOT NULL;
-- Scans of different fields are different scans.
SELECT s.a, count(*) FROM t GROUP BY 1 UNION ALL SELECT s.part, count(*) FROM t GROUP BY 1;

ALTER TABLE t ADD COLUMN s.inner.c INT;
ALTER TABLE t RENAME COLUMN s.a TO renamed;
SELECT s.renamed, s.inner.c, s.inner IS NULL FROM t WHERE s.inner.c IS NULL;
