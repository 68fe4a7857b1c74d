-- The casts and checks that Spark puts between a query and a table's columns.
CREATE TABLE source USING iceberg AS
SELECT id, nullif(id, 3) sometimes FROM range(0, 5, 1, 1);
CREATE TABLE t (
  id INT NOT NULL, amount DECIMAL(5, 2), text STRING,
  point STRUCT<x: INT NOT NULL, y: DOUBLE>, list ARRAY<STRUCT<n: INT>>, lookup MAP<INT, FLOAT>
) USING iceberg;

-- @write t
INSERT INTO t SELECT id, id / 3, id, IF(id = 1, NULL, struct(id, sometimes)),
  array(struct(sometimes), NULL), map(id, sometimes)
FROM source;

-- @write t
INSERT INTO t (text, id) SELECT 'by name', CAST(id AS SMALLINT) FROM source;

-- @write t
-- @error NOT_NULL_ASSERT_VIOLATION
INSERT INTO t (id) SELECT sometimes FROM source;

-- @write t
-- @error NOT_NULL_ASSERT_VIOLATION
INSERT INTO t (id, point) SELECT id, struct(sometimes, id) FROM source;

-- @write t
-- @error CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO t (id) SELECT id * 1000000000 FROM source;

-- Columns in another order, of a narrower type, and new to the table.
CREATE TABLE wide (id BIGINT, text STRING) USING iceberg
TBLPROPERTIES ('write.spark.accept-any-schema' = 'true');
SET `spark.sql.iceberg.merge-schema`=true;
SET `spark.sql.iceberg.check-ordering`=false;
-- @write wide
INSERT INTO wide SELECT string(id) text, CAST(id AS INT) id, sometimes FROM source;
