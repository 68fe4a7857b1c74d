-- Fields resolve by id in structs, list elements, and map keys and values.
CREATE TABLE t (
  id INT,
  s STRUCT<old: STRING, dropped: INT, small: INT, deep: STRUCT<single: FLOAT>>,
  items ARRAY<STRUCT<amount: DECIMAL(7,2), dropped: STRING>>,
  numbers ARRAY<INT>,
  lookup MAP<STRUCT<k: INT>, STRUCT<v: INT, w: STRING>>) USING iceberg;
INSERT INTO t VALUES
  (1, (('x', 1, -1, named_struct('single', 0.1F))), array((1.25, 'a'), NULL), array(1, NULL, -3),
    map(named_struct('k', 1), (2, 'w'))),
  (2, (NULL, NULL, NULL, NULL), array(), array(), map(named_struct('k', 2), NULL)),
  (3, NULL, NULL, NULL, NULL);
ALTER TABLE t RENAME COLUMN s.old TO `New name`;
ALTER TABLE t DROP COLUMNS (s.dropped, items.element.dropped);
ALTER TABLE t ADD COLUMNS (s.dropped INT, s.old STRING, s.deep.list ARRAY<INT>,
  items.element.dropped STRING, lookup.value.added MAP<INT, INT>, fresh STRUCT<a: INT>);
ALTER TABLE t ALTER COLUMN s.small TYPE BIGINT, s.deep.single TYPE DOUBLE,
  items.element.amount TYPE DECIMAL(24,2), numbers.element TYPE BIGINT;
ALTER TABLE t ALTER COLUMN s.small FIRST;
ALTER TABLE t ALTER COLUMN lookup.value.w FIRST;
INSERT INTO t VALUES
  (4, (4294967297, 'y', (0.1D, array(5)), 7, 'second'), array((1234567890123456789012.34, 'b')),
    array(4294967297), map(named_struct('k', 3), ('z', 4, map(1, 2))), named_struct('a', 1));

SELECT * FROM t;
SELECT id, s.`new NAME`, s.deep.list, fresh.a FROM t WHERE s.dropped IS NULL OR s.small = 4294967297;
-- Every selected child is missing from the first file.
SELECT id, items.dropped, map_values(lookup).added FROM t;

-- An identity partition on a nested field.
CREATE TABLE parted (id INT, s STRUCT<k: STRING, n: INT>) USING iceberg PARTITIONED BY (s.k);
INSERT INTO parted VALUES (1, ('a', 1)), (2, ('b', 2)), (3, (NULL, 3)), (4, NULL);
SELECT * FROM parted;
SELECT id, s.k FROM parted WHERE s.k IS NULL OR s.k = 'b';

-- Imported files: no ids, two-level lists, and INT96 far outside the range of nanoseconds.
SET spark.sql.parquet.writeLegacyFormat=true;
SET spark.sql.parquet.int96RebaseModeInWrite=CORRECTED;
DROP TABLE IF EXISTS spark_catalog.default.legacy;
CREATE TABLE spark_catalog.default.legacy USING parquet AS
  SELECT array(1, 2) plain, array(3, NULL) holes,
    map('k', named_struct('b', 1.5, 'a', 'x')) lookup,
    named_struct('unmapped', 1, 'at', array(TIMESTAMP'0001-01-01', TIMESTAMP'9999-12-31')) s;
CREATE TABLE imported (s STRUCT<absent: INT, at: ARRAY<TIMESTAMP>>, plain ARRAY<INT>,
  holes ARRAY<INT>, lookup MAP<STRING, STRUCT<a: STRING, b: DECIMAL(2,1)>>) USING iceberg;
CALL ice.system.add_files(table => 'db.imported', source_table => 'spark_catalog.default.legacy');
ALTER TABLE imported RENAME COLUMN lookup.value.a TO renamed;
SELECT * FROM imported;
DROP TABLE spark_catalog.default.legacy;
