-- Both sides look too large to broadcast. One runs first, and its true size decides.
SET spark.serac.shortQueries.enabled=false;
CREATE TABLE large USING iceberg AS SELECT id, nullif(id % 1500, 7) k FROM range(0, 6000, 1, 2);
CREATE TABLE small USING iceberg AS SELECT id, nullif(id % 1000, 9) k FROM range(0, 2000, 1, 2);
CREATE TEMPORARY VIEW few AS SELECT * FROM small WHERE id % 1000 % 111 = 9;
SET spark.sql.autoBroadcastJoinThreshold=1k;
SET spark.serac.broadcast.maxBytes=1k;

-- @rerun plan-switches aqe
-- @plan SeracBroadcastHashJoin
SELECT * FROM large JOIN few USING (k);
-- @plan SeracShuffledHashJoin
SELECT * FROM large JOIN small USING (k);

-- @rerun batches
SELECT * FROM few JOIN large USING (k);
SELECT * FROM large LEFT JOIN few USING (k);
SELECT * FROM few LEFT JOIN large USING (k);
SELECT * FROM few FULL JOIN large USING (k);
SELECT * FROM large LEFT SEMI JOIN few USING (k);
SELECT * FROM few LEFT SEMI JOIN large ON few.k = large.k AND few.id < large.id - 4000;
SELECT * FROM large LEFT ANTI JOIN few USING (k);
SELECT * FROM few LEFT ANTI JOIN large ON few.k = large.k AND few.id < large.id - 4000;
SELECT k, count(*) FROM large JOIN few USING (k) GROUP BY k;
SELECT count(*), sum(c.id) FROM large a JOIN few USING (k) JOIN large c ON c.k = a.id;

-- The same joins when the limits allow a broadcast that Spark would not make.
SET spark.serac.broadcast.maxBytes=10m;
RESET spark.sql.shuffle.partitions;
-- @rerun spark.serac.test.broadcast.large.enabled=false
-- @plan SeracBroadcastHashJoin
SELECT * FROM large JOIN small USING (k);
SELECT * FROM small LEFT JOIN large USING (k);
