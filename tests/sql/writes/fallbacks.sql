-- Writes that stay in Spark, and native writes of rows that the JVM made.
CREATE TABLE source USING iceberg AS SELECT id, id % 2 part FROM range(0, 10, 1, 1);
CREATE TABLE orc (id BIGINT, part BIGINT) USING iceberg PARTITIONED BY (part)
TBLPROPERTIES ('write.format.default' = 'orc');
CREATE TABLE t (id BIGINT, part BIGINT) USING iceberg;

-- @write orc
-- @fallback ORC
-- @plan SeracExchange
INSERT INTO orc SELECT * FROM source;

-- @rerun spark.sql.adaptive.forceApply=true
-- @write t
-- @fallback it reads ORC files
-- @mixed
INSERT INTO t SELECT * FROM orc;
-- @rerun

-- Spark's own write finds the counts of a native MERGE.
SET spark.serac.write.enabled=false;
-- @write source
-- @fallback spark.serac.write.enabled
-- @plan SeracMergeRows
MERGE INTO source USING (SELECT DISTINCT id + 5 id FROM t) s ON source.id = s.id
WHEN MATCHED THEN DELETE;
