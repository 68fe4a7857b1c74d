-- DISTINCT rows and DISTINCT arguments. Only a partial stage may let duplicates through.
CREATE TABLE t USING iceberg AS
  SELECT id, nullif(id % 4, 3) k, nullif(id % 13, 0) v, nullif(string(id % 6), '2') text,
    CAST(id % 17 / 4 AS DECIMAL(10,2)) amount, id % 30000 seldom
  FROM range(0, 60000, 1, 2);

-- @rerun aqe spark.serac.test.aggregate.passThrough.enabled=false spill-seldom
SELECT DISTINCT k, text FROM t;
SELECT k, count(DISTINCT v), sum(DISTINCT v), avg(DISTINCT v) FROM t GROUP BY k;
SELECT count(DISTINCT v, text) FROM t;
SELECT k, sum(DISTINCT amount), count(*), avg(amount), sum(id), max(text) FROM t GROUP BY k;
SELECT count(DISTINCT seldom), sum(amount), avg(v) FROM t;
SELECT count(*), sum(seldom) FROM (SELECT DISTINCT seldom FROM t);

-- @rerun spill-seldom
SELECT k, count(DISTINCT text), sum(v) FILTER (WHERE id < 100) FROM t GROUP BY k;
SELECT count(*), sum(a.id) FROM t a JOIN (SELECT DISTINCT seldom FROM t) b ON a.id = b.seldom;
SELECT k FROM t UNION SELECT v FROM t;
SELECT v FROM t INTERSECT SELECT k FROM t;
SELECT v FROM t EXCEPT SELECT k FROM t;
-- @anyplan
SELECT count(DISTINCT v), sum(DISTINCT v) FROM t WHERE id % 2 = 5;
