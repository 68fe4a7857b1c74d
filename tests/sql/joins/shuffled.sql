-- Each join type with both sides shuffled.
-- Keys repeat on both sides, some are null, and some are on one side only.
CREATE TABLE l USING iceberg AS
  SELECT nullif(int(id % 23), 4) k, nullif(id, 30) a, concat('left ', id) note
  FROM range(0, 90, 1, 2);
CREATE TABLE r USING iceberg AS
  SELECT nullif(int(id % 17) + 10, 12) k, nullif(id * 2, 8) b, concat('right row number ', id) note
  FROM range(0, 40, 1, 2);
SET spark.sql.autoBroadcastJoinThreshold=-1;

-- @rerun batches aqe
-- @plan SeracShuffledHashJoin
-- @noplan SeracSort
-- @noplan Broadcast
SELECT * FROM l JOIN r ON l.k = r.k;
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND a < b;
SELECT * FROM l FULL JOIN r ON l.k = r.k AND a < b;

-- Either side may be the smaller, and so the one that is built.
-- @rerun batches
SELECT * FROM r JOIN l ON l.k = r.k AND a < b;
SELECT * FROM l LEFT JOIN r ON l.k = r.k;
SELECT * FROM r LEFT JOIN l ON l.k = r.k AND a < b;
SELECT * FROM l RIGHT JOIN r ON l.k = r.k AND a < b;
SELECT * FROM r RIGHT JOIN l ON l.k = r.k;
SELECT * FROM r FULL JOIN l ON l.k = r.k;
-- @rerun batches
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k AND a < b;
SELECT * FROM r LEFT SEMI JOIN l ON l.k = r.k AND a < b;
SELECT * FROM r LEFT SEMI JOIN l ON l.k = r.k;
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k AND a < b;
SELECT * FROM r LEFT ANTI JOIN l ON l.k = r.k AND a < b;
SELECT * FROM r LEFT ANTI JOIN l ON l.k = r.k;

-- What follows a merge join may rely on its order and its partitioning.
-- @rerun aqe
SELECT /*+ MERGE(r) */ l.k, min(l.note), count(*) FROM l JOIN r ON l.k = r.k GROUP BY l.k;
SELECT /*+ SHUFFLE_HASH(r) */ r.k, count(*) FROM l LEFT JOIN r ON l.k = r.k GROUP BY r.k;
SELECT l.k FROM l JOIN r ON l.k = r.k ORDER BY l.k;
SELECT l.k FROM l JOIN r ON l.k = r.k ORDER BY l.k LIMIT 20;
