-- Scans that stay in Spark give its answer, and say why.
CREATE TABLE formats USING iceberg AS SELECT 1 id;
ALTER TABLE formats SET TBLPROPERTIES ('write.format.default' = 'orc');
INSERT INTO formats VALUES (2);
ALTER TABLE formats SET TBLPROPERTIES ('write.format.default' = 'avro');
INSERT INTO formats VALUES (3);
-- Avro files have no bounds to be pruned by, so both scans read one.
-- @fallback avro and orc
SELECT id FROM formats WHERE id = 2;
-- @fallback reads avro files
SELECT id FROM formats WHERE id = 3;

-- @fallback metadata table
-- @plan SeracHashAggregate
SELECT file_format, sum(record_count) FROM ice.db.formats.files GROUP BY 1;

CREATE TABLE deleted USING iceberg
  TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.delete.format.default' = 'avro')
  AS SELECT id FROM range(0, 9, 1, 1);
DELETE FROM deleted WHERE id = 4;
-- @fallback avro delete files
SELECT id FROM deleted;
