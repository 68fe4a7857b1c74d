-- Operators and functions that stay in Spark give its answer, and say why.
CREATE TABLE t USING iceberg AS SELECT id, id % 3 k, string(id % 4) text FROM range(0, 30, 1, 3);

-- @rerun aqe
-- @fallback Window
SELECT id, sum(id) OVER (PARTITION BY k ORDER BY id) FROM t;

-- @rerun
-- @fallback crc32
SELECT crc32(text) FROM t;
-- @fallback stddev
SELECT k, stddev(id * 0) FROM t GROUP BY k;
-- @fallback collat
SELECT count(*) FROM t GROUP BY text COLLATE UTF8_LCASE;

-- These depend on which file or partition a row is in.
-- @fallback non-deterministic
SELECT id, input_file_name() FROM t;
-- @fallback non-deterministic
SELECT id, rand(7) FROM t;
-- @fallback non-deterministic
SELECT id, monotonically_increasing_id(), spark_partition_id() FROM t WHERE k != 1;
-- @fallback Sample
SELECT id FROM t TABLESAMPLE (50 PERCENT) REPEATABLE (3);
