-- Dynamic partition pruning survives, and shares the join's broadcast.
CREATE TABLE fact USING iceberg PARTITIONED BY (part, label) AS
  SELECT id, nullif(int(id % 6), 5) part, string(id % 2) label FROM range(0, 600, 1, 1);
CREATE TABLE dim USING iceberg AS
  SELECT nullif(int(id), 4) part, string(id % 2) label, id % 3 tag FROM range(0, 8, 1, 1);

-- @rerun aqe spark.serac.runtimeFilter.enabled=false
-- @plan dynamicpruning
-- @noplan dynamicpruningexpression(true)
SELECT part, sum(id) FROM fact JOIN dim USING (part) WHERE tag = 1 GROUP BY part;
-- @plan dynamicpruning
SELECT sum(id) FROM fact JOIN dim USING (part, label) WHERE tag = 2;
-- @plan dynamicpruning
SELECT sum(id) FROM fact WHERE part IN (SELECT part FROM dim WHERE tag = 0);

-- Two scans of one table keep their own files.
SELECT sum(id) FROM fact JOIN dim USING (part) WHERE tag = 1
UNION ALL SELECT sum(id) FROM fact JOIN dim USING (part) WHERE tag = 2
UNION ALL SELECT sum(id) FROM fact WHERE part IS NOT NULL;

-- No file remains.
-- @anyplan
SELECT count(*) FROM fact JOIN dim ON fact.part = dim.part + 100 WHERE tag = 1;

-- @rerun shuffled decide spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly=false
SELECT sum(id) FROM fact JOIN dim USING (part) WHERE tag = 1;

-- The broadcast's other reader is a join that stays in Spark.
-- @rerun aqe
-- @mixed
SELECT sum(id) FROM fact JOIN dim ON fact.part = dim.part AND crc32(string(id)) % 5 > tag
WHERE tag = 1;
