-- How a MERGE is joined to a source that is small, but too large for Spark to broadcast.
SET spark.sql.autoBroadcastJoinThreshold=1;
SET spark.serac.broadcast.maxBytes=1m;
CREATE TABLE source USING iceberg AS SELECT if(id = 3, NULL, id * 70) id, 'new' text FROM range(0, 20, 1, 1);
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = 2048)
AS SELECT id, md5(string(id)) text FROM range(0, 1000, 1, 2);

-- These join the target to a subquery, whose keys must not filter the rows that are only copied.
-- @write t
UPDATE t SET text = 'in' WHERE id IN (SELECT id + 1 FROM source);
-- @write t
DELETE FROM t WHERE EXISTS (SELECT 1 FROM source s WHERE s.id + 2 = t.id);

-- The target is not shuffled, and every row of its files is kept.
-- @write t
-- @plan SeracBroadcastHashJoin
-- @noplan SeracShuffledHashJoin
MERGE INTO t USING source s ON t.id = s.id WHEN MATCHED THEN UPDATE SET text = 'updated';

-- Nor is it for a full outer join. A source row whose key matches may still fail the condition.
-- @write t
-- @plan LeftAnti
-- @noplan FullOuter
MERGE INTO t USING source s ON t.id = s.id AND length(t.text) + s.id % 3 > 7
WHEN MATCHED THEN UPDATE SET text = 'upserted' WHEN NOT MATCHED THEN INSERT *;

-- No file has a match, so the target has no tasks.
-- @write t
-- @noplan FullOuter
MERGE INTO t USING source s ON t.id = -s.id - 1
WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;

-- Merge-on-read needs only the target's rows that have the source's keys.
ALTER TABLE t SET TBLPROPERTIES ('write.merge.mode' = 'merge-on-read');
-- @write t
-- @plan keyFilters
MERGE INTO t USING source s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;

-- A target is never broadcast, however small, or its two matches would not meet.
CREATE TABLE tiny USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read') AS SELECT 1L id, 'old' text;
CREATE TABLE halves USING iceberg
TBLPROPERTIES ('read.split.target-size' = 1, 'read.split.open-file-cost' = 1)
AS SELECT id % 500 id, 'new' text FROM range(0, 1000, 1, 2);
-- @write tiny
-- @error MERGE_CARDINALITY_VIOLATION
MERGE INTO tiny USING halves s ON tiny.id = s.id WHEN MATCHED THEN UPDATE SET *;

-- Without keys, every pair is tested.
-- @write tiny
-- @plan SeracBroadcastNestedLoopJoin
MERGE INTO tiny USING source s ON tiny.id > s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
