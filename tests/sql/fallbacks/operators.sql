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
