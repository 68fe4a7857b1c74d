-- Statistics never exclude a match: NaN, signed zeros, nulls, long strings and negation.
CREATE TABLE t USING iceberg TBLPROPERTIES (
  'write.parquet.row-group-size-bytes' = '4096', 'write.parquet.page-row-limit' = '50')
  AS SELECT id,
    CASE WHEN id = 777 THEN double('NaN') WHEN id = 1500 THEN double('-0.0')
      WHEN id BETWEEN 2000 AND 2600 THEN NULL ELSE double(id) END number,
    if(id BETWEEN 300 AND 900, NULL, int(id DIV 100)) step,
    CAST(id - 1500 AS DECIMAL(25,3)) amount,
    concat(repeat('x', 70), if(id < 2500, 'a', 'é'), lpad(string(id), 4, '0')) text
  FROM range(0, 3000, 1, 1);

SELECT id FROM t WHERE number = double('NaN');
SELECT id, number FROM t WHERE number + 0 > 2990;
SELECT id, number FROM t WHERE number > 2990 OR id + 0 < 0;
SELECT id, number FROM t WHERE number = 0 OR id + 0 < 0;
SELECT count(*), sum(id) FROM t WHERE NOT (number < 2000) OR id + 0 < 0;
SELECT count(*), sum(id) FROM t WHERE number IS NULL;
SELECT count(*), sum(id) FROM t WHERE step <=> NULL OR step = 29;
SELECT count(*), sum(id) FROM t WHERE NOT (step <=> 10);
SELECT count(*), sum(id) FROM t WHERE step != 10;
SELECT count(*), sum(id) FROM t WHERE step NOT IN (1, 2, 15);
SELECT count(*), sum(id) FROM t WHERE NOT (step > 12 AND id % 2 = 0);
SELECT id FROM t WHERE amount BETWEEN -1.5 AND 1.5;
SELECT id FROM t WHERE text > concat(repeat('x', 70), 'é2995');
SELECT count(*), sum(id) FROM t WHERE text LIKE concat(repeat('x', 70), 'a00%');

-- @rerun scan-switches
SELECT id, text FROM t WHERE id IN (0, 49, 50, 1234, 2999, 5000) OR step = 17;
