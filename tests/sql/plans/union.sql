-- Unions of branches with different types, nullability and partitioning.
CREATE TABLE t USING iceberg
  AS SELECT int(id) id, nullif(id % 4, 3) k, string(id) text FROM range(0, 40, 1, 2);
CREATE TABLE u (id BIGINT NOT NULL, k DECIMAL(5,1)) USING iceberg;
INSERT INTO u VALUES (1, 1.5), (2, NULL), (50, 2);

-- @rerun aqe batches
-- @plan SeracUnion
SELECT id, k, text FROM t UNION ALL SELECT id, k, 'constant' FROM u
UNION ALL SELECT 0, id, NULL FROM t;
SELECT k, sum(id) FROM (SELECT id, k FROM t UNION ALL SELECT id, k FROM u) GROUP BY k;
SELECT id FROM t UNION ALL SELECT id FROM u ORDER BY id DESC LIMIT 42;
SELECT id FROM t WHERE id % 2 = 5 UNION ALL SELECT count(*) FROM t WHERE id % 2 = 1;

-- Spark may keep the branches' common partitioning, and then shuffles no more above the union.
SELECT k, sum(n) FROM (
  SELECT k, count(*) n FROM t GROUP BY k UNION ALL SELECT k, sum(id) FROM t GROUP BY k) GROUP BY k;
SELECT k, count(*) FROM (
  (SELECT /*+ REPARTITION(3, k) */ k FROM t)
  UNION ALL (SELECT /*+ REPARTITION(3, k) */ k FROM t WHERE id > 9))
GROUP BY k;

-- @rerun shuffled
SELECT * FROM (SELECT id FROM t UNION ALL SELECT id FROM u) a JOIN u USING (id);
SELECT t.id FROM t JOIN u USING (id) UNION ALL SELECT u.id FROM u LEFT ANTI JOIN t USING (id);
