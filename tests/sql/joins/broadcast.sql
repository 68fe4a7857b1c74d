-- Each join type with a broadcast side.
-- Keys repeat on both sides, some are null, and some are on one side only.
SET spark.serac.shortQueries.enabled=false;
CREATE TABLE l USING iceberg AS
  SELECT nullif(int(id % 23), 4) k, nullif(id, 30) a, concat('left ', id) note
  FROM range(0, 90, 1, 2);
CREATE TABLE r USING iceberg AS
  SELECT nullif(int(id % 17) + 10, 12) k, nullif(id * 2, 8) b, concat('right row number ', id) note
  FROM range(0, 40, 1, 2);

-- @rerun batches aqe
-- @plan SeracBroadcastHashJoin
-- @plan SeracBroadcastExchange
SELECT /*+ BROADCAST(r) */ * FROM l JOIN r ON l.k = r.k;
SELECT /*+ BROADCAST(l) */ * FROM l JOIN r ON l.k = r.k AND a < b;
SELECT /*+ BROADCAST(r) */ * FROM l LEFT JOIN r ON l.k = r.k;
SELECT /*+ BROADCAST(l) */ * FROM l RIGHT JOIN r ON l.k = r.k;

-- @rerun batches
SELECT /*+ BROADCAST(r) */ * FROM l LEFT JOIN r ON l.k = r.k AND a < b;
SELECT /*+ BROADCAST(r) */ * FROM l LEFT JOIN r ON l.k = r.k AND a % 2 = 0;
SELECT /*+ BROADCAST(l) */ * FROM l RIGHT JOIN r ON l.k = r.k AND a < b;
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k;
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k AND a < b;
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k;
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k AND a < b;
SELECT count(*) FROM l JOIN r ON l.k = r.k;

-- The side whose rows all survive is the one that Spark cannot broadcast.
SELECT /*+ BROADCAST(l) */ * FROM l LEFT JOIN r ON l.k = r.k;
SELECT /*+ BROADCAST(r) */ * FROM l FULL JOIN r ON l.k = r.k;

-- @rerun plan-switches
SELECT * FROM l JOIN r ON l.k = r.k LEFT JOIN l again ON again.a = r.b;
