-- Serac shuffles one side of a join and Spark the other. Equal keys meet only if the hashes agree.
CREATE TABLE t USING iceberg AS
  SELECT id, int(v) small, v * 180000000000000000 big, v > 0 flag, float(v / 4) single,
    CAST(v / 4 AS DECIMAL(18,2)) amount, CAST(v * power(10, id % 30) AS DECIMAL(38,2)) huge,
    date_add(DATE'1970-01-01', int(v)) day, timestamp_seconds(v) instant,
    concat(repeat('é', int(id % 9)), v) text, unhex(repeat('F1', int(id % 7))) bytes,
    double(elt(int(id % 5) + 1, '0.0', '-0.0', 'NaN', '-1.5', NULL)) special
  FROM (SELECT id, nullif(id - 50, 3) v FROM range(0, 100, 1, 2));
CREATE TABLE copy USING iceberg TBLPROPERTIES ('write.format.default' = 'avro') AS SELECT * FROM t;
SET spark.sql.autoBroadcastJoinThreshold=-1;
SET spark.sql.shuffle.partitions=7;
SET spark.sql.adaptive.coalescePartitions.enabled=false;

-- @rerun aqe
-- @mixed
-- @plan SeracExchange
SELECT /*+ MERGE(t) */ t.id, copy.id FROM t FULL JOIN copy USING (small, big, flag);
-- @mixed
-- @plan SeracExchange
SELECT /*+ MERGE(t) */ t.id, copy.id FROM t FULL JOIN copy USING (amount, huge);
-- @mixed
-- @plan SeracExchange
SELECT /*+ MERGE(t) */ t.id, copy.id FROM t FULL JOIN copy USING (day, instant);
-- @mixed
-- @plan SeracExchange
SELECT /*+ MERGE(t) */ t.id, copy.id FROM t FULL JOIN copy USING (text, bytes);
-- @mixed
-- @plan SeracExchange
SELECT /*+ MERGE(t) */ t.id, copy.id FROM t FULL JOIN copy USING (single, special);
