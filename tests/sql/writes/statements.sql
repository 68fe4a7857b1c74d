-- Each kind of statement that only adds or overwrites.
CREATE TABLE source USING iceberg AS
SELECT id, id % 3 part, concat('row ', id) text FROM range(0, 60, 1, 2);

-- @write t
-- @plan SeracAppendData
CREATE TABLE t USING iceberg PARTITIONED BY (part) AS SELECT * FROM source;

-- @rerun aqe
-- @write t
-- @plan SeracHashAggregate
INSERT INTO t SELECT sum(id), part, max(text) FROM source GROUP BY part;
-- @rerun

-- @write t
-- @plan SeracOverwriteByExpression
INSERT OVERWRITE t PARTITION (part = 1) SELECT -id, text FROM source WHERE id < 5;

-- Nothing to write, and so no task.
-- @write t
INSERT OVERWRITE t PARTITION (part = 2) SELECT id, text FROM source WHERE id < 0;

SET spark.sql.sources.partitionOverwriteMode=dynamic;
-- @write t
-- @plan SeracOverwritePartitionsDynamic
INSERT OVERWRITE t VALUES (7, 0, 'seven'), (8, NULL, NULL);

-- @write u
-- @plan SeracOverwriteByExpression
CREATE OR REPLACE TABLE u USING iceberg AS SELECT * FROM source WHERE id > (SELECT max(id) FROM t);

-- @write t
-- @write u
FROM source INSERT INTO t SELECT * WHERE id < 4 INSERT INTO u SELECT * WHERE id > 55;
