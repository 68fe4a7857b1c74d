-- Rows that the JVM made cross into the engine where a join, aggregate, sort or shuffle gains.
CREATE TABLE orc USING iceberg TBLPROPERTIES ('write.format.default' = 'orc')
  AS SELECT id, id % 5 k, string(id % 7) text FROM range(0, 200, 1, 2);
CREATE TABLE spark_catalog.default.jvm_input USING parquet AS SELECT * FROM orc;
SET spark.serac.disabledOperators=FileScan;
CREATE TEMPORARY VIEW plain AS SELECT * FROM spark_catalog.default.jvm_input;

-- @rerun aqe spark.serac.jvmInput=always
-- @fallback orc
-- @mixed
-- @plan SeracHashAggregate
-- @plan SeracSort
SELECT text, sum(id), count(*) FROM orc WHERE k > 0 GROUP BY text ORDER BY text;
-- @fallback turned off
-- @mixed
-- @plan SeracShuffledHashJoin
SELECT /*+ MERGE(a) */ a.id, b.text FROM plain a JOIN orc b ON a.id = b.k WHERE a.k < 3;

-- @rerun
-- A lone filter or projection stays in Spark's generated code.
-- @fallback orc
-- @noplan SeracFilter
-- @noplan SeracProject
SELECT id + 1 FROM orc WHERE k = 2;
-- So do a broadcast join and an aggregate without groups, which store none of the rows.
-- @fallback orc
-- @noplan SeracBroadcastHashJoin
-- @noplan SeracHashAggregate
SELECT sum(a.id) FROM orc a JOIN plain b ON a.k = b.id;
-- @anyplan
-- @noplan Serac
SELECT id + 1 FROM range(10) WHERE id % 2 = 0;
-- @plan SeracRange
SELECT id % 3, sum(id) FROM range(100) WHERE id % 2 = 0 GROUP BY 1;

-- A native broadcast prunes the partitions of Spark's own scan.
CREATE TABLE spark_catalog.default.jvm_parts USING parquet PARTITIONED BY (k)
  AS SELECT id, k FROM orc;
CREATE TABLE picks USING iceberg AS SELECT id, id % 2 odd FROM range(0, 5, 1, 1);
-- @rerun aqe
-- @mixed
-- @plan dynamicpruning
SELECT k, sum(p.id) FROM spark_catalog.default.jvm_parts p JOIN picks ON k = picks.id
WHERE odd = 1 GROUP BY k;
-- @rerun
DROP TABLE spark_catalog.default.jvm_parts;

-- Above an operator that fell back.
CREATE TABLE t USING iceberg AS SELECT * FROM orc;
SET spark.serac.disabledOperators=Filter;
-- @fallback turned off
-- @mixed
-- @plan SeracHashAggregate
SELECT k, max(text) FROM t WHERE id % 2 = 0 GROUP BY k;
SET spark.serac.disabledOperators=FileScan;

SET spark.serac.jvmInput=never;
-- @fallback orc
-- @noplan SeracHashAggregate
-- @noplan SeracExchange
SELECT k, sum(id) FROM orc GROUP BY k;
-- @plan SeracLocalTableScan
SELECT id FROM t UNION ALL SELECT * FROM VALUES (1000L), (2000L);

SET spark.serac.jvmInput=always;
-- @plan SeracProject
SELECT id + 1 FROM range(10);
-- Spark's reader tells the function which file it is in, so no batch may come between them.
-- @fallback which file
SELECT id, input_file_name() FROM plain WHERE id % 50 = 0;
DROP TABLE spark_catalog.default.jvm_input;
