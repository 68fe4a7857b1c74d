-- Metadata columns, in results, conditions and join keys.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096')
  AS SELECT id, string(nullif(id % 3, 0)) part, decimal(id % 2) amount FROM range(0, 900, 1, 1);
SELECT id, _file, _pos, _spec_id, _partition, _deleted FROM t WHERE id % 100 = 7;

ALTER TABLE t ADD PARTITION FIELD part;
ALTER TABLE t ADD PARTITION FIELD amount;
ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3');
-- No row has a lineage until the next commit.
SELECT id, _row_id, _last_updated_sequence_number FROM t WHERE id % 100 = 7;
INSERT INTO t SELECT id, string(nullif(id % 3, 0)), id % 2 FROM range(900, 1200, 1, 1);
-- Rewritten files store their rows' ids, and a null sequence number where a row changed.
UPDATE t SET id = -id WHERE id % 50 = 0 AND id >= 900;
SELECT id, _pos, _spec_id, _partition, _row_id, _last_updated_sequence_number FROM t;
-- @rerun batches
SELECT id FROM t WHERE _pos % 5 = 1 AND _row_id > 850 AND id % 2 = 0;
-- @rerun
SELECT id FROM t WHERE _last_updated_sequence_number = 3 OR _pos + id = 10;
SELECT _partition.part, count(*), count(DISTINCT _file) FROM t WHERE _spec_id > 0 GROUP BY 1;
-- @rerun decide
SELECT t.id FROM t JOIN (SELECT id FROM t WHERE id BETWEEN 3 AND 5) few ON t._pos = few.id;
