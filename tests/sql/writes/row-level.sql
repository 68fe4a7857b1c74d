-- DELETE, UPDATE and MERGE in each mode, with their snapshots' summaries and row lineage.
CREATE TABLE source USING iceberg AS SELECT id * 4 id, 'merged' text FROM range(0, 8, 1, 1);
CREATE TABLE t USING iceberg TBLPROPERTIES ('format-version' = 3)
AS SELECT id, string(id) text FROM range(0, 20, 1, 1);

-- @write t
-- @plan SeracReplaceData
MERGE INTO t USING source s ON t.id = s.id
WHEN MATCHED AND s.id = 8 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT id, _row_id, _last_updated_sequence_number FROM t WHERE id < 20;

ALTER TABLE t SET TBLPROPERTIES ('write.update.mode' = 'merge-on-read');
-- @write t
-- @plan SeracWriteDelta
UPDATE t SET text = 'updated' WHERE id % 5 = 1;
SELECT id, _row_id, _last_updated_sequence_number FROM t WHERE id < 20;

CREATE TABLE u USING iceberg PARTITIONED BY (bucket(2, id))
TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read')
AS SELECT id, string(id) text FROM range(0, 20, 1, 1);

-- @write u
DELETE FROM u WHERE id % 7 = 1;

-- The new delete files replace those of the DELETE.
-- @write u
MERGE INTO u USING source s ON u.id = s.id
WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
WHEN NOT MATCHED BY SOURCE AND u.id > 17 THEN DELETE;
