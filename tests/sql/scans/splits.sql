-- Many small row groups and files. Each row group is read once, whatever the split size.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096')
  AS SELECT id, md5(string(id)) text FROM range(0, 6000, 1, 3);

SELECT count(text), sum(id), min(text) FROM t;

ALTER TABLE t SET TBLPROPERTIES ('read.split.target-size' = '8192',
  'read.split.open-file-cost' = '1');
-- @rerun spark.serac.taskSizing.enabled=false spark.serac.scan.directLocalRead=false
SELECT count(text), sum(id), min(text) FROM t;
SELECT * FROM t WHERE id % 500 = 0;
SELECT count(*) FROM t WHERE id > 1234;

-- An imported file has no field ids or split offsets, so splits cut through its row group.
CREATE TABLE spark_catalog.default.splits_source USING parquet
  AS SELECT id * 3 triple, id FROM range(0, 20000, 1, 1);
CREATE TABLE imported (id BIGINT, triple BIGINT) USING iceberg
  TBLPROPERTIES ('read.split.target-size' = '16384', 'read.split.open-file-cost' = '1');
CALL ice.system.add_files(table => 'db.imported',
  source_table => 'spark_catalog.default.splits_source');
SELECT count(*), sum(id), sum(triple) FROM imported WHERE triple > 30;
DROP TABLE spark_catalog.default.splits_source;

CREATE TABLE empty (id INT) USING iceberg;
-- @rerun
-- @anyplan
SELECT * FROM empty;
