-- Identity partition values of each type, transforms, and a spec that changes.
CREATE TABLE t (id INT, tag STRING, day DATE, amount DECIMAL(20,2), flag BOOLEAN, instant TIMESTAMP)
  USING iceberg PARTITIONED BY (tag, day, amount, flag, instant);
INSERT INTO t VALUES
  (1, 'a/b=c %20', DATE'1960-01-01', -1.50, true, TIMESTAMP'1960-01-01 01:02:03.5'),
  (2, NULL, NULL, NULL, NULL, NULL),
  (3, 'null', DATE'2025-01-15', 123456789012345678.90, false, TIMESTAMP'2025-01-15 00:00:00');

SELECT * FROM t;
SELECT tag FROM t;
SELECT id FROM t WHERE tag IS NULL;
SELECT id FROM t WHERE amount + id < 0 OR NOT flag;
SELECT tag, day, sum(amount) FROM t GROUP BY tag, day;

CREATE TABLE u (id BIGINT, kind INT, day DATE) USING iceberg
  PARTITIONED BY (bucket(2, id), months(day));
INSERT INTO u SELECT id, id % 3, date_add(DATE'1969-12-01', int(id)) FROM range(60);
ALTER TABLE u DROP PARTITION FIELD months(day);
ALTER TABLE u ADD PARTITION FIELD kind;
INSERT INTO u SELECT id, id % 3, date_add(DATE'1969-12-01', int(id)) FROM range(60, 90);

-- @rerun batches
SELECT * FROM u;
SELECT * FROM u WHERE kind = 1;
SELECT * FROM u WHERE id IN (7, 70) OR day = DATE'1969-12-31';
