-- Both page versions, with small pages, long runs of nulls, and dictionaries that fill up.
CREATE TEMPORARY VIEW source AS
  SELECT id, int(id * 2654435761 % 2147483647) - 1000000000 scattered,
    if(id BETWEEN 1000 AND 2500, NULL, id % 3 = 0) flag, CAST(NULL AS INT) nothing,
    if(id % 11 = 0, NULL, id / 8) ratio, float(id % 4) single,
    CAST(id * 1000000007 AS DECIMAL(30,2)) amount, date_add(DATE'1969-01-01', int(id)) day,
    CASE WHEN id >= 3000 THEN concat('a common prefix ', id) WHEN id % 2 = 0 THEN 'same' END text,
    unhex(md5(string(id))) bytes
  FROM range(0, 6000, 1, 1);
CREATE TABLE one USING iceberg TBLPROPERTIES (
  'write.parquet.page-row-limit' = '200', 'write.parquet.dict-size-bytes' = '2048')
  AS SELECT * FROM source;
-- Stock's vectorized reader refuses the booleans of version 2 pages.
CREATE TABLE two USING iceberg TBLPROPERTIES (
  'write.parquet.page-version' = 'v2', 'read.parquet.vectorization.enabled' = 'false',
  'write.parquet.page-row-limit' = '200', 'write.parquet.dict-size-bytes' = '2048')
  AS SELECT * FROM source;

-- @rerun batches
SELECT * FROM one;
SELECT * FROM two;

-- Filters that skip whole pages, parts of pages, and single rows.
-- @rerun scan-switches
SELECT * FROM one WHERE id BETWEEN 2950 AND 3250 OR id = 5999;
SELECT * FROM two WHERE id BETWEEN 2950 AND 3250 OR id = 5999;
SELECT * FROM one WHERE id % 97 = 0;
-- @rerun
SELECT * FROM two WHERE id % 97 = 0;
SELECT id, ratio FROM one WHERE text = 'same' OR text LIKE '%599%';
SELECT id, text FROM two WHERE flag IS NULL AND ratio IS NULL;
SELECT count(*), count(text), count(nothing), sum(amount)
FROM two WHERE nothing IS NULL AND id % 2 = 0;
