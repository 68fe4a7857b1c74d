-- Parquet tables of the session's catalog: types, folders, nested fields, buckets and metadata.
SET spark.serac.shortQueries.enabled=false;
CREATE DATABASE spark_catalog.parquet_tables;
USE spark_catalog.parquet_tables;
CREATE TABLE t USING parquet PARTITIONED BY (day, tag) AS
SELECT id, tinyint(id) tiny, smallint(id * 3) small, int(id % 7) k, float(id) / 3 ratio, id % 2 = 0 even,
  cast(id / 8 AS DECIMAL(7, 2)) price, cast(id * 1e20 AS DECIMAL(30, 3)) huge, nullif(string(id % 9), '4') text,
  binary(string(id)) bytes, timestamp_micros(id * 98765432101) ts, timestamp_ntz'2020-01-02 03:04:05' ntz,
  make_dt_interval(int(id)) span, make_ym_interval(0, int(id)) months,
  if(id % 5 = 0, NULL, named_struct('a', id, 'b', named_struct('c', string(id), 'd', array(id)))) s,
  array(named_struct('x', id, 'y', 'y'), NULL) list, map(string(id), array(id, NULL)) m,
  date_add(date'2024-01-01', int(id % 3)) day, element_at(array('a b/c%', NULL), int(id % 2) + 1) tag
FROM range(0, 120, 1, 1);

-- @rerun aqe spark.serac.scan.directLocalRead=false
-- @plan SeracScan parquet spark_catalog.parquet_tables.t
SELECT * FROM t;
SELECT id, _metadata, input_file_name(), input_file_block_start(), input_file_block_length() FROM t
WHERE _metadata.row_index % 7 = 1 AND id > 5;
-- @rerun
SELECT count(*) FROM t;
-- @plan s.b.c
SELECT s.b.c, list.x, TEXT, tag FROM t WHERE s.a > 100 AND day = date'2024-01-02';
SELECT day, count(*) FROM t WHERE day = (SELECT max(day) FROM t) AND id > (SELECT avg(id) FROM t) GROUP BY day;
-- @fallback which file
SELECT input_file_name(), explode(list) FROM t;

CREATE TABLE days USING parquet AS SELECT date_add(date'2024-01-01', int(id)) day, id n FROM range(0, 3, 1, 1);
-- @rerun aqe
-- @plan dynamicpruning
SELECT day, sum(id) FROM t JOIN days USING (day) WHERE n = 1 GROUP BY day;
-- @rerun decide
-- @plan keyFilters
SELECT id, n FROM t JOIN days ON k = int(n) AND id = n WHERE days.day > date'2024-01-02';
-- @rerun
-- Scans of other folders or other fields are not each other's.
SELECT a.v, b.v FROM (SELECT k, sum(s.a) v FROM t WHERE tag IS NULL GROUP BY k) a
JOIN (SELECT k, sum(s.a) v FROM t WHERE tag IS NOT NULL GROUP BY k) b USING (k);

CREATE TABLE buckets USING parquet CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS AS
SELECT id, id % 11 k FROM range(0, 100, 1, 1);
CREATE TABLE halves USING parquet CLUSTERED BY (k) INTO 2 BUCKETS AS SELECT id k FROM range(0, 9, 1, 1);
-- @rerun aqe
-- @noplan Exchange
SELECT k, sum(id) FROM buckets GROUP BY k;
-- @plan SelectedBucketsCount: 1 out of 4
SELECT k, count(*) FROM buckets WHERE k = 3 GROUP BY k;
SET spark.sql.bucketing.coalesceBucketsInJoin.enabled=true;
-- @noplan Exchange
SELECT /*+ MERGE(halves) */ id, k FROM buckets JOIN halves USING (k);
-- @rerun
SET spark.sql.legacy.bucketedTableScan.outputOrdering=true;
SELECT k, id, count(*) OVER (PARTITION BY k) FROM buckets;

CREATE TABLE defaults (id INT) USING parquet;
INSERT INTO defaults VALUES (1), (2);
ALTER TABLE defaults ADD COLUMNS (n DECIMAL(12, 2) DEFAULT 1.5, s STRUCT<a: INT> DEFAULT named_struct('a', 7), none STRING);
INSERT INTO defaults VALUES (3, NULL, NULL, 'x');
SELECT *, s.a FROM defaults WHERE n = 1.5 OR id = 3;

USE ice.db;
DROP DATABASE spark_catalog.parquet_tables CASCADE;
