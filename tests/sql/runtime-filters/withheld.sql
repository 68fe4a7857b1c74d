-- Places where dropping the rows that do not match would change the answer.
CREATE TABLE fact USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096') AS
  SELECT id, nullif(id DIV 10, 5) k, id % 50 other, concat('name ', id % 400) name
  FROM range(0, 4000, 1, 2);
CREATE TABLE dim USING iceberg AS
  SELECT id, nullif(id, 6) k, concat('name ', id) name, id % 100 tag FROM range(0, 500, 1, 1);
CREATE TEMPORARY VIEW few AS SELECT * FROM dim WHERE tag IN (5, 6, 7);

-- @rerun decide
-- @noplan keyFilters=
SELECT * FROM fact LEFT JOIN few USING (k);
-- @noplan keyFilters=
SELECT * FROM fact LEFT ANTI JOIN few USING (k);
-- @noplan keyFilters=
SELECT * FROM fact FULL JOIN few USING (k);
SELECT count(*) FROM fact WHERE k NOT IN (SELECT k FROM few WHERE k IS NOT NULL);
SELECT * FROM fact JOIN few ON fact.k <=> few.k;

-- The key is an aggregate's result, or comes from below a limit or a window.
SELECT * FROM (SELECT other, min(k) + other k FROM fact GROUP BY other) JOIN few USING (k);
SELECT * FROM (SELECT other, count(*) n, max(k) k FROM fact WHERE id < 1080 GROUP BY other)
JOIN few USING (k);
SELECT * FROM (SELECT id, k FROM fact ORDER BY id LIMIT 75) JOIN few USING (k);
-- @mixed
SELECT * FROM (SELECT k, rank() OVER (PARTITION BY other ORDER BY id) FROM fact) JOIN few USING (k);

-- A filtered row of an outer join's optional side would come back as a null, which matches here.
SELECT d.id, few.id
FROM dim d LEFT JOIN fact f ON d.id = f.id JOIN few ON coalesce(f.k, 105) = few.k;
SELECT d.id, few.id FROM dim d LEFT JOIN fact f ON d.id = f.id JOIN few ON f.k <=> few.k;

-- The key of the inner join's other side says nothing about an anti join's right side.
SELECT *
FROM (SELECT * FROM dim LEFT ANTI JOIN fact ON dim.tag = fact.other + 7) JOIN few USING (k);
