-- Scans that stay in Spark give its answer, and say why.
CREATE TABLE deleted USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
  AS SELECT id FROM range(0, 20, 1, 1);
DELETE FROM deleted WHERE id % 3 = 0;
-- @fallback delete
SELECT sum(id), count(*) FROM deleted;

CREATE TABLE nested USING iceberg AS
  SELECT named_struct('a', id) pair, array(id) items, map(id, 'x') lookup, id
  FROM range(0, 5, 1, 1);
-- @fallback nested
SELECT pair.a FROM nested;
-- @fallback nested
SELECT id, items FROM nested;
-- @fallback nested
SELECT lookup FROM nested;
-- Nested columns that are not read do no harm.
SELECT id FROM nested WHERE id > 1;

-- @fallback _pos
SELECT id, _pos FROM nested;
-- @fallback metadata
SELECT record_count FROM ice.db.nested.files;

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

CREATE TABLE a USING iceberg PARTITIONED BY (part) AS SELECT id, id % 3 part FROM range(9);
CREATE TABLE b USING iceberg PARTITIONED BY (part) AS SELECT id, id % 4 + 1 part FROM range(8);
SET spark.sql.sources.v2.bucketing.enabled=true;
SET `spark.sql.iceberg.planning.preserve-data-grouping`=true;
-- @fallback partition
SELECT /*+ MERGE(a) */ * FROM a JOIN b USING (part);
