-- Position delete files and deletion vectors, across splits, skipped row groups and pages.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read',
  'write.parquet.row-group-size-bytes' = '8192', 'write.parquet.page-row-limit' = '200',
  'read.split.target-size' = '32768', 'read.split.open-file-cost' = '1',
  'write.delete.granularity' = 'partition')
  AS SELECT id, md5(string(id)) text FROM range(0, 9000, 1, 3);
-- One delete file names all three data files.
DELETE FROM t WHERE id % 7 = 0 OR id BETWEEN 1000 AND 2200;
ALTER TABLE t SET TBLPROPERTIES ('write.delete.granularity' = 'file');
DELETE FROM t WHERE id % 10 = 3 AND id > 4000;

SELECT count(*) FROM t;
SELECT count(*) FROM (SELECT id FROM t WHERE id BETWEEN 990 AND 2210 LIMIT 100);
-- @rerun spark.serac.scan.directLocalRead=false spark.sql.iceberg.executor-cache.enabled=false
SELECT id, text, _pos FROM t WHERE id > 2500 AND text < '1';

-- Vectors replace the position deletes of the files that they touch, and share a Puffin file.
ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3');
DELETE FROM t WHERE id % 11 = 0 AND id >= 3000;
-- @rerun spark.serac.scan.directLocalRead=false
SELECT count(*), sum(id), sum(_pos), max(text) FROM t;
-- @rerun
SELECT _deleted, count(*), sum(id) FROM t GROUP BY 1;
SELECT id FROM t WHERE _deleted AND id % 100 = 0;

CREATE TABLE orc USING iceberg TBLPROPERTIES ('write.delete.mode' = 'merge-on-read',
  'write.delete.format.default' = 'orc') AS SELECT id FROM range(0, 9, 1, 1);
DELETE FROM orc WHERE id = 4;
-- @fallback orc delete files
SELECT id FROM orc;
