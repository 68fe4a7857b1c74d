-- Every kind of clause in each mode. Divisions fail on the rows that must not reach them.
SET spark.serac.batchRows=7;
CREATE TABLE source USING iceberg AS SELECT id * 2 id, int(id % 4) n, 'new ' || id text FROM range(0, 30, 1, 1);
CREATE TABLE t (id BIGINT NOT NULL, n INT, text STRING) USING iceberg;
INSERT INTO t SELECT id, int(id % 5), 'old ' || id FROM range(0, 40, 1, 2);

-- @write t
-- @plan SeracMergeRows
-- @plan SeracDraw
MERGE INTO t USING source s ON t.id = s.id
WHEN MATCHED AND s.n = 0 THEN DELETE
WHEN MATCHED AND 6 div s.n = 3 THEN UPDATE SET n = 12 div s.n
WHEN MATCHED AND s.n = 3 THEN UPDATE SET text = s.text || (SELECT max(id) FROM source)
WHEN NOT MATCHED AND s.n > 0 THEN INSERT (id, n) VALUES (s.id, 12 div s.n)
WHEN NOT MATCHED BY SOURCE AND t.n = 0 THEN DELETE
WHEN NOT MATCHED BY SOURCE AND t.id < 20 THEN UPDATE SET n = 100 div t.n;

-- @write t
-- @error MERGE_CARDINALITY_VIOLATION
MERGE INTO t USING source s ON t.id = s.id div 4 WHEN MATCHED AND s.n > 9 THEN DELETE;

-- @write t
-- @error DIVIDE_BY_ZERO
MERGE INTO t USING source s ON t.id = s.id + 1 WHEN MATCHED THEN UPDATE SET id = 1 div s.n;

ALTER TABLE t SET TBLPROPERTIES ('write.merge.mode' = 'merge-on-read');

-- @write t
-- @plan SeracMergeRows
MERGE INTO t USING source s ON t.id = s.id + 1
WHEN MATCHED AND s.n = 0 THEN DELETE
WHEN MATCHED AND s.n < 3 THEN UPDATE SET n = 12 div s.n
WHEN NOT MATCHED THEN INSERT (id, text) VALUES (s.id + 101, s.text)
WHEN NOT MATCHED BY SOURCE AND t.id > 50 THEN DELETE
WHEN NOT MATCHED BY SOURCE AND t.id < 20 THEN UPDATE SET text = NULL;

-- Only inserts, which is an append.
-- @write t
-- @plan SeracMergeRows
MERGE INTO t USING source s ON t.id = s.id
WHEN NOT MATCHED AND s.n = 0 THEN INSERT * WHEN NOT MATCHED THEN INSERT (id) VALUES (-s.id div s.n);

-- A summary counts the deletes that were rewritten, so both tables must have the same files again.
INSERT OVERWRITE t SELECT /*+ COALESCE(1) */ * FROM t;

-- A row may match twice if all that can befall it is a delete.
-- @write t
-- @noplan SeracDraw
MERGE INTO t USING source s ON t.id = s.id div 8 WHEN MATCHED THEN DELETE;

-- Spark's own writer finds the native clauses' counts for the commit's summary.
SET spark.serac.write.enabled=false;
-- @write t
-- @fallback spark.serac.write.enabled
-- @plan SeracMergeRows
MERGE INTO t USING source s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *;
RESET spark.serac.write.enabled;

-- Spark's own projection numbers the rows.
SET spark.serac.disabledOperators=Project;
-- @write t
-- @mixed
-- @error MERGE_CARDINALITY_VIOLATION
MERGE INTO t USING source s ON t.id = s.id div 4 WHEN MATCHED THEN UPDATE SET text = s.text;
