-- The functions that ask for the current file and split answer as over stock's readers.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096',
  'read.split.target-size' = '8192') AS SELECT id, md5(string(id)) text FROM range(0, 2000, 1, 2);

SELECT input_file_name(), input_file_block_start(), input_file_block_length(), count(*), min(id)
FROM t WHERE id % 3 = 0 GROUP BY 1, 2, 3;
SELECT id, _file = input_file_name() FROM t WHERE input_file_block_start() > 4 AND id % 200 = 0;

-- Further from the scan, only Spark's own reader can tell them.
-- @fallback which file
SELECT input_file_name(), part FROM t LATERAL VIEW explode(array(1, id)) AS part WHERE id < 2;
