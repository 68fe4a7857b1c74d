-- A row that a broadcast join or a null test drops raises nothing.
CREATE TABLE t USING iceberg AS
  SELECT id, id % 4 divisor, id % 4 + 10 k, nullif(id % 4, 0) guard FROM range(0, 400, 1, 1);
CREATE TABLE wanted USING iceberg AS SELECT id + 11 k, id tag FROM range(0, 3, 1, 1);
CREATE TABLE ids USING iceberg AS SELECT id FROM range(0, 50, 1, 1);
CREATE TEMPORARY VIEW shares AS SELECT id, k, 100 DIV divisor share FROM t;
-- Key filters would hide the rows first.
SET spark.serac.runtimeFilter.enabled=false;

-- @rerun aqe
SELECT /*+ BROADCAST(wanted) */ id, share, tag FROM shares JOIN wanted USING (k);
SELECT /*+ BROADCAST(wanted) */ sum(share + tag) FROM wanted JOIN shares USING (k);
SELECT /*+ BROADCAST(ids, wanted) */ share FROM shares JOIN ids USING (id) JOIN wanted USING (k);
SELECT /*+ BROADCAST(wanted) */ share FROM shares LEFT SEMI JOIN wanted USING (k);
-- @error DIVIDE_BY_ZERO
SELECT /*+ BROADCAST(wanted) */ share, tag FROM shares LEFT JOIN wanted USING (k);
SELECT id FROM t WHERE 100 DIV divisor + guard > 40 AND guard IS NOT NULL;

-- Nor does a pair that a limit leaves unread.
-- @rerun
SELECT count(*) FROM (
  SELECT /*+ BROADCAST(wanted) */ id FROM t JOIN wanted
  ON t.k = wanted.k AND 100 DIV (id + tag - 301) < 1000 LIMIT 200);
-- @error DIVIDE_BY_ZERO
SELECT count(*) FROM (
  SELECT /*+ BROADCAST(wanted) */ id FROM t JOIN wanted
  ON t.k = wanted.k AND 100 DIV (id + tag - 301) < 1000 LIMIT 250);

-- A limit over a merge join stops at the first keys, whichever side is smaller or stored first.
CREATE TABLE falling USING iceberg AS SELECT 49 - id id, 40L v FROM range(0, 50, 1, 1);
-- @plan SeracShuffledHashJoin
SELECT id FROM falling a
WHERE EXISTS (SELECT /*+ MERGE(t) */ 1 FROM t WHERE a.id = t.id AND 100 DIV (v - t.id) > 0) LIMIT 3;
SELECT /*+ MERGE(t) */ 100 DIV (v - id) FROM falling JOIN t USING (id) LIMIT 40;
-- @error DIVIDE_BY_ZERO
SELECT /*+ MERGE(t) */ 100 DIV (v - id) FROM falling JOIN t USING (id) LIMIT 41;

-- So does one over a coalesce, whose input runs apart.
-- @plan SeracCoalesce
SELECT * FROM (
  SELECT /*+ COALESCE(1), BROADCAST(falling) */ 100 DIV (v - id) FROM t JOIN falling USING (id))
LIMIT 40;
