-- Sorts on each type, in each direction, with nulls at either end.
CREATE TABLE t USING iceberg AS
  SELECT id, int(v) small, v * 180000000000000000 big, v > 0 flag,
    CAST(v / 4 AS DECIMAL(9,2)) amount, CAST(v * 1E30 + id AS DECIMAL(38,2)) huge,
    date_add(DATE'1970-01-01', int(v)) day, timestamp_seconds(v) instant,
    concat(elt(int(id % 4) + 1, '', 'é', 'a prefix that is longer than any key ', '😀'), v) text,
    unhex(elt(int(id % 5) + 1, '', '00', '0000', 'FF', '7F')) bytes,
    double(elt(int(id % 7) + 1, '0.0', '-0.0', 'NaN', 'Infinity', '-Infinity', '-1.5',
    NULL)) special
  FROM (SELECT id, nullif(id * 37 % 101 - 50, 3) v FROM range(0, 600, 1, 3));

-- @rerun batches aqe
-- @plan SeracSort
SELECT * FROM t ORDER BY small, id;
SELECT id, text FROM t ORDER BY text DESC NULLS FIRST, id DESC;
SELECT id, special FROM t ORDER BY special, id;

-- @rerun spark.sql.adaptive.coalescePartitions.enabled=false,spark.sql.shuffle.partitions=7
SELECT id FROM t ORDER BY big DESC, id;
SELECT id FROM t ORDER BY flag NULLS LAST, amount DESC NULLS LAST, id;
SELECT id FROM t ORDER BY huge, id;
SELECT id FROM t ORDER BY bytes, day DESC, instant, id;
SELECT id FROM t ORDER BY float(special) DESC, text, id;
SELECT id FROM t ORDER BY id % 7, -id;
SELECT flag FROM t ORDER BY flag;

-- @rerun aqe
SELECT small, count(*) n FROM t GROUP BY small ORDER BY n DESC, small;
SELECT id FROM t SORT BY id;
-- @anyplan
SELECT id FROM t WHERE id % 2 = 5 ORDER BY id;
