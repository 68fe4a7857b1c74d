-- Tables that are partitioned alike are joined and aggregated with no shuffle.
CREATE TABLE a USING iceberg PARTITIONED BY (part, bucket(2, k))
  AS SELECT id, nullif(id % 4, 3) part, id % 6 k FROM range(0, 48, 1, 1);
INSERT INTO a SELECT id + 100, part, k FROM a WHERE part = 1;
CREATE TABLE b USING iceberg PARTITIONED BY (part, bucket(2, k))
  TBLPROPERTIES ('read.split.open-file-cost' = '134217728')
  AS SELECT id, id % 4 + 1 part, id % 5 k FROM range(0, 20, 1, 1);
INSERT INTO b SELECT id + 100, part, k FROM b WHERE part = 2;
CREATE TABLE wanted USING iceberg AS SELECT id part, id % 2 flag FROM range(0, 3, 1, 1);
SET `spark.sql.iceberg.planning.preserve-data-grouping`=true;
SET spark.sql.sources.v2.bucketing.enabled=true;
SET spark.sql.sources.v2.bucketing.pushPartValues.enabled=true;

-- Each side lacks partitions that the other has.
-- @rerun aqe
-- @noplan Exchange
SELECT /*+ MERGE(a) */ * FROM a FULL JOIN b USING (part, k);
-- @rerun
-- @noplan Exchange
SELECT part, k, sum(id) FROM a GROUP BY part, k;

-- One side keeps a partition's splits apart, and the other is replicated for each.
SET spark.sql.sources.v2.bucketing.partiallyClusteredDistribution.enabled=true;
-- @noplan Exchange
SELECT /*+ MERGE(a) */ * FROM a JOIN b USING (part, k);
RESET spark.sql.sources.v2.bucketing.partiallyClusteredDistribution.enabled;

SET spark.sql.requireAllClusterKeysForCoPartition=false;
SET spark.sql.sources.v2.bucketing.allowJoinKeysSubsetOfPartitionKeys.enabled=true;
-- @newest
-- @noplan Exchange
SELECT /*+ MERGE(a) */ a.id, a.k, b.id, b.k FROM a LEFT JOIN b ON a.part = b.part;

-- A runtime filter empties partitions, and the sort's sampling lists the tasks a second time.
-- @rerun aqe
-- @plan dynamicpruning
-- @noplan hashpartitioning
SELECT /*+ MERGE(a), BROADCAST(w) */ a.id x, b.id y
FROM a JOIN b ON a.part = b.part AND a.k = b.k JOIN wanted w ON a.part = w.part
WHERE w.flag = 1 ORDER BY x, y;
