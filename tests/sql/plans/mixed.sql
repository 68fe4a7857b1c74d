-- Spark's operators above, between and beside native ones.
CREATE TABLE t USING iceberg AS
  SELECT id, nullif(id % 7, 3) k, CAST(id / 4 AS DECIMAL(25,2)) amount, id / 3 ratio,
    id % 2 = 0 flag,
    date_add(DATE'2000-01-01', int(id)) day, concat('a text of some length ', id) text
  FROM range(0, 200, 1, 2);

-- @rerun aqe
-- @mixed
SELECT k, sum(amount), rank() OVER (ORDER BY sum(amount), k) FROM t GROUP BY k;
-- @mixed
SELECT place, count(*), sum(amount), max(text), min(day), avg(ratio), max(flag)
FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY id) place FROM t) GROUP BY place;
-- @mixed
SELECT k, sum(amount), avg(amount), percentile(id, 0.5), sort_array(collect_list(id))
FROM t GROUP BY k;
-- @mixed
SELECT k, sum(amount), avg(crc32(text)), count(DISTINCT flag) FROM t GROUP BY k;
-- @mixed
SELECT id, explode(array(k, id)) FROM t WHERE flag;
-- @mixed
SELECT id FROM t WHERE id < 5 UNION ALL SELECT id FROM range(3);

-- A join with one side in Spark, and a join in Spark between native sides.
-- @rerun aqe shuffled decide
-- @mixed
SELECT * FROM t JOIN range(5) r ON t.k = r.id;
-- @mixed
SELECT * FROM range(1000) r LEFT JOIN t ON t.id = r.id;
-- @mixed
SELECT a.id, b.text FROM t a JOIN t b ON a.k = b.id AND crc32(concat(a.text, b.text)) % 2 = 0;

CACHE TABLE cached AS SELECT k, sum(id) total FROM t GROUP BY k;
-- @rerun
-- @mixed
SELECT id, total FROM t JOIN cached USING (k);
UNCACHE TABLE cached;
