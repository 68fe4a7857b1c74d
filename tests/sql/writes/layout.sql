-- The exchanges and sorts that a table's partitioning and sort order ask for.
CREATE TABLE source USING iceberg AS
SELECT id, timestamp_seconds(id * 2000000 - 30000000) time, concat(id % 3, 'é', id) text,
  CAST(id / 7 - 2 AS DECIMAL(9, 2)) amount
FROM range(0, 30, 1, 2);

-- Iceberg's advisory size of 384 MiB is scaled to the engine's denser blocks.
-- @write t
-- @plan SeracExchange
-- @plan REBALANCE_PARTITIONS_BY_COL, 134217728
CREATE TABLE t USING iceberg PARTITIONED BY (years(time), bucket(2, id), truncate(2, text))
AS SELECT * FROM source;

CREATE TABLE sorted USING iceberg PARTITIONED BY (years(time)) AS SELECT * FROM source LIMIT 0;
ALTER TABLE sorted WRITE ORDERED BY truncate(100, amount) DESC, text;
-- @write sorted
-- @plan rangepartitioning
-- @plan SeracSort
INSERT INTO sorted SELECT * FROM source;
SELECT _pos, id FROM sorted;

-- Without fan-out, rows are sorted by partition.
-- @write clustered
-- @plan SeracSort
CREATE TABLE clustered USING iceberg PARTITIONED BY (bucket(3, amount))
TBLPROPERTIES ('write.spark.fanout.enabled' = 'false', 'write.distribution-mode' = 'none')
AS SELECT * FROM source;
