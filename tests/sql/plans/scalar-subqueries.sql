-- Scalar subqueries in each place that an expression can be.
CREATE TABLE t USING iceberg AS
  SELECT id, id % 5 k, CAST(id / 4 AS DECIMAL(20,2)) amount, string(id) text
  FROM range(0, 50, 1, 2);

-- @rerun aqe
SELECT id FROM t WHERE amount > (SELECT avg(amount) FROM t);
SELECT id + (SELECT sum(k) FROM t), (SELECT max(text) FROM t),
  (SELECT sum(amount) FROM t WHERE k = 1) FROM t;
SELECT id, (SELECT id FROM t WHERE id % 2 = 5) FROM t;
SELECT k, sum(id * (SELECT sum(k) FROM t))
FROM t GROUP BY k HAVING sum(id) > (SELECT sum(id) / 5 FROM t);
SELECT id FROM t WHERE id > (SELECT avg(id) FROM t WHERE id > (SELECT avg(id) FROM t));
SELECT id FROM t ORDER BY id % (SELECT avg(k) + 1 FROM t), id;
SELECT id FROM t ORDER BY id % (SELECT avg(k) + 1 FROM t), id LIMIT 7;
SELECT * FROM t DISTRIBUTE BY id + (SELECT sum(k) FROM t);
-- @error SCALAR_SUBQUERY_TOO_MANY_ROWS
SELECT id FROM t WHERE id = (SELECT k FROM t);

-- Spark merges these two into one subquery that returns a struct.
SELECT id FROM t WHERE id BETWEEN (SELECT avg(k) FROM t) AND (SELECT sum(k) / 10 FROM t);

-- @rerun shuffled
SELECT a.id, b.id FROM t a JOIN t b ON a.id = b.id AND a.k + b.k > (SELECT avg(id) / 6 FROM t);
SELECT /*+ MERGE(b) */ a.id, b.id FROM t a JOIN t b ON a.id = b.id + (SELECT sum(k) DIV 50 FROM t);
