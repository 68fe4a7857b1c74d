-- Top-K, LIMIT and OFFSET, at the top of a plan and inside one.
CREATE TABLE t USING iceberg AS
  SELECT id, nullif(id * 37 % 1001, 3) v, concat('a shared prefix ', id * 13 % 5000) text, 7 same
  FROM range(0, 10000, 1, 3);

-- @rerun batches aqe
-- @plan SeracTopK
SELECT * FROM t ORDER BY v, id LIMIT 25;
SELECT text, id + 1 FROM t ORDER BY text DESC, id LIMIT 10 OFFSET 5;
SELECT sum(id), count(*) FROM (SELECT id FROM t ORDER BY v DESC NULLS FIRST, id LIMIT 5000);
SELECT same FROM t LIMIT 4100;
SELECT count(*), sum(same) FROM (SELECT same FROM t LIMIT 4100 OFFSET 7);

-- @rerun aqe
SELECT id FROM t WHERE id < 20 ORDER BY id DESC LIMIT 1000;
SELECT id FROM t ORDER BY id OFFSET 9990;
SELECT id FROM t ORDER BY id LIMIT 5 OFFSET 20000;
SELECT same FROM t LIMIT 10 OFFSET 9995;
SELECT sum(same) FROM (SELECT same FROM t OFFSET 9000);
SELECT v, count(*) n FROM t GROUP BY v ORDER BY n, v LIMIT 3;
SELECT count(*) FROM (SELECT DISTINCT v FROM t LIMIT 100);
SELECT * FROM (SELECT id FROM t ORDER BY id LIMIT 50) ORDER BY id DESC LIMIT 5;
SELECT count(*) FROM (SELECT a.id FROM t a LEFT JOIN t b ON a.id = b.v LIMIT 77);
