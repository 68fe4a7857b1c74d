-- Bloom filters of each physical type keep the values that are present.
CREATE TABLE t USING iceberg TBLPROPERTIES (
  'write.parquet.row-group-size-bytes' = '16384',
  'write.parquet.bloom-filter-max-bytes' = '2048',
  'write.parquet.bloom-filter-enabled.column.small' = 'true',
  'write.parquet.bloom-filter-enabled.column.big' = 'true',
  'write.parquet.bloom-filter-enabled.column.number' = 'true',
  'write.parquet.bloom-filter-enabled.column.amount' = 'true',
  'write.parquet.bloom-filter-enabled.column.wide' = 'true',
  'write.parquet.bloom-filter-enabled.column.text' = 'true')
  AS SELECT id, int(k) small, k * 10000000000 big, k / 4 number, CAST(k AS DECIMAL(9,2)) amount,
    CAST(k AS DECIMAL(30,2)) wide, string(k) text
  FROM (SELECT id, nullif(id * 1237 % 4000 - 2000, 5) k FROM range(0, 4000, 1, 1));

SELECT id FROM t WHERE small = -77;
SELECT id FROM t WHERE big IN (10000000000, 15, -19990000000000);
SELECT id FROM t WHERE number = 0.25;
SELECT id FROM t WHERE amount = -12;
SELECT id FROM t WHERE wide = -12;
SELECT id FROM t WHERE text = '1999' OR small IS NULL;
SELECT count(*) FROM t WHERE text != '1999';

-- The filters hold hashes of the old type.
ALTER TABLE t ALTER COLUMN small TYPE BIGINT;
ALTER TABLE t ALTER COLUMN amount TYPE DECIMAL(20,2);
SELECT id FROM t WHERE small = -77 OR id + 0 < 0;
SELECT id FROM t WHERE amount = -12 OR id + 0 < 0;
