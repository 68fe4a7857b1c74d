-- A join's build keys reach the other side's scan.
SET spark.serac.shortQueries.enabled=false;
CREATE TABLE fact USING iceberg TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '4096') AS
  SELECT id, nullif(id DIV 10, 5) k, id % 50 other, concat('name ', id % 400) name
  FROM range(0, 4000, 1, 2);
CREATE TABLE dim USING iceberg AS
  SELECT id, nullif(id, 6) k, concat('name ', id) name, id % 100 tag FROM range(0, 500, 1, 1);
CREATE TEMPORARY VIEW few AS SELECT * FROM dim WHERE tag IN (5, 6, 7);

-- @rerun decide shuffled
-- @plan keyFilters=
SELECT * FROM fact JOIN few USING (k);
-- @plan keyFilters=
SELECT * FROM fact LEFT SEMI JOIN few USING (k);
SELECT * FROM fact RIGHT JOIN few USING (k);
SELECT * FROM fact JOIN few USING (name);
SELECT * FROM fact JOIN few ON fact.k = few.k AND fact.other = few.tag * 10 - 50;
SELECT * FROM fact JOIN few ON fact.k + 1 = few.k;
SELECT * FROM fact JOIN few ON int(fact.other) = int(few.k);

-- Through a join, an aggregate, a union and a shuffle.
-- @rerun decide aqe
SELECT f.id, d.name FROM fact f LEFT JOIN dim d ON f.other = d.k JOIN few ON f.k = few.k;
SELECT f.id FROM fact f JOIN few a ON f.k = a.k JOIN few b ON f.other = b.k;
-- @plan keyFilters=
SELECT * FROM (SELECT k, sum(id) total FROM fact GROUP BY k) JOIN few USING (k);
-- @plan keyFilters=
SELECT * FROM (SELECT id, k FROM fact UNION ALL SELECT k, other FROM fact) JOIN few USING (k);
-- @plan keyFilters=
SELECT * FROM (SELECT /*+ REPARTITION(3, other) */ id, k, other FROM fact) JOIN few USING (k);
-- A window's partitions can be dropped whole, but no other rows can.
-- @plan keyFilters=
SELECT * FROM (SELECT k, id, rank() OVER (PARTITION BY k ORDER BY id) place FROM fact)
JOIN few USING (k) WHERE place <= 2;
-- @noplan keyFilters=
SELECT * FROM (SELECT k, id, rank() OVER (PARTITION BY other ORDER BY id) place FROM fact)
JOIN few USING (k);

-- A filter that rejects nothing, and one that rejects everything.
SELECT count(*), sum(fact.id) FROM fact JOIN dim USING (k);
-- @anyplan
SELECT count(*) FROM fact JOIN few ON fact.k = few.k + 1000;

SET spark.serac.runtimeFilter.enabled=false;
-- @rerun
-- @noplan keyFilters=
SELECT * FROM fact JOIN few USING (k);
