-- Plans that differ only in their runtime filters must not share rows.
CREATE TABLE fact USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096') AS
  SELECT id, nullif(id DIV 10, 5) k, id % 50 other, concat('name ', id % 400) name
  FROM range(0, 4000, 1, 2);
CREATE TABLE dim USING iceberg AS
  SELECT id, nullif(id, 6) k, concat('name ', id) name, id % 100 tag FROM range(0, 500, 1, 1);
CREATE TEMPORARY VIEW few AS SELECT * FROM dim WHERE tag IN (5, 6, 7);
CREATE TEMPORARY VIEW others AS SELECT * FROM dim WHERE tag IN (7, 8);
CREATE TEMPORARY VIEW totals AS SELECT k, sum(id) total FROM fact WHERE k IS NOT NULL GROUP BY k;

-- @rerun aqe shuffled decide
SELECT k, total FROM totals JOIN few USING (k) UNION ALL SELECT k, total FROM totals;
SELECT k, total FROM totals JOIN few USING (k)
UNION ALL SELECT k, total FROM totals JOIN others USING (k);
SELECT k, total FROM totals JOIN few USING (k)
UNION ALL SELECT k, total FROM totals JOIN few USING (k);
SELECT k, total FROM totals JOIN few USING (k)
UNION ALL SELECT totals.k, total FROM totals JOIN few ON totals.k = few.tag;
SELECT * FROM totals a JOIN few USING (k) JOIN totals b ON b.k = a.k + 1;
SELECT count(*), sum(b.id) FROM fact a JOIN fact b USING (k) WHERE a.id % 500 = 1;
SELECT * FROM totals JOIN few USING (k) WHERE total < (SELECT avg(total) FROM totals);
