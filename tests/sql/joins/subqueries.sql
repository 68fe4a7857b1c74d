-- IN, NOT IN and EXISTS, with nulls on either side and with nothing to match.
CREATE TABLE t USING iceberg AS SELECT id, nullif(id % 10, 3) k FROM range(0, 30, 1, 2);
CREATE TABLE u USING iceberg AS SELECT id, nullif(id, 6) k FROM range(0, 8, 1, 1);

-- @rerun aqe
SELECT * FROM t WHERE k NOT IN (SELECT k FROM u WHERE id < 5);
-- @anyplan
SELECT * FROM t WHERE k NOT IN (SELECT k FROM u);
SELECT * FROM t WHERE k NOT IN (SELECT k FROM u WHERE id % 2 = 5);

-- Joins that differ only in how they treat nulls must not be taken for each other.
SELECT k, count(*) FROM t WHERE k NOT IN (SELECT k FROM u WHERE id < 5) GROUP BY k
UNION ALL
SELECT k, count(*) FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE id < 5 AND u.k = t.k) GROUP BY k;

-- @rerun shuffled
SELECT * FROM t WHERE k IN (SELECT k FROM u);
SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND u.id != t.id);
SELECT * FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND u.id != t.id);
SELECT * FROM t WHERE id > (SELECT avg(id) FROM t other WHERE other.k = t.k);
SELECT id, (SELECT count(*) FROM u WHERE u.k = t.k) FROM t;
