-- Columns resolve by field id, and old files are read in today's types.
CREATE TABLE t (id INT, old STRING, dropped INT, small INT, single FLOAT, amount DECIMAL(7,2))
  USING iceberg;
INSERT INTO t SELECT id, string(id), id, id % 5 - 2, id / 10, id - 50.25 FROM range(0, 100, 1, 1);
ALTER TABLE t RENAME COLUMN old TO `New name/1`;
ALTER TABLE t DROP COLUMN dropped;
ALTER TABLE t ADD COLUMNS (dropped INT, old STRING);
ALTER TABLE t ALTER COLUMN small TYPE BIGINT;
ALTER TABLE t ALTER COLUMN single TYPE DOUBLE;
ALTER TABLE t ALTER COLUMN amount TYPE DECIMAL(24,2);
ALTER TABLE t ALTER COLUMN amount FIRST;
INSERT INTO t VALUES (1234567890123456789012.34, 100, 'new', 4294967297, 0.1, 7, 'second');

-- @rerun batches
SELECT * FROM t;
SELECT dropped, old FROM t;
-- @rerun
SELECT id FROM t WHERE `NEW NAME/1` = '42';
SELECT count(*) FROM t WHERE dropped IS NULL;
SELECT id FROM t WHERE dropped = 7 OR id = 3;

-- Literals that the old type cannot hold must not be narrowed to it.
SELECT id FROM t WHERE small = 4294967297 OR id = 0;
SELECT count(*) FROM t WHERE small < 4294967295;
SELECT id FROM t WHERE single = 0.1D OR id = 0;
SELECT count(*) FROM t WHERE amount > -100000000000000000000.00;
SELECT small, sum(amount), max(single) FROM t GROUP BY small;
