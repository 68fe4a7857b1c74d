-- Text functions within whole plans. Their values are tested under tests/expressions/text.
CREATE TABLE t (id INT, name STRING, doc STRING, at TIMESTAMP) USING iceberg;
INSERT INTO t
SELECT id, elt(id % 4 + 1, 'Straße 12', 'ΟΔΟΣ 7', 'a,b', NULL), concat('{"a":[', id, ',1.50]}'),
  timestamp_seconds(id * 40000 - 400000)
FROM (SELECT CAST(id AS INT) id FROM range(0, 40, 1, 1));

-- The names are a dictionary, on whose entries these are computed once.
SELECT lower(name) || '!', split(name, '[ ,]'), regexp_extract(name, '([0-9]+)'), md5(name),
  get_json_object(doc, '$.a')
FROM t WHERE name RLIKE '[0-9]$' OR name ILIKE ANY ('%A,%', '_x_%');

-- In a filter, Iceberg turns its transforms into applications.
SELECT id, ice.system.truncate(3, name), ice.system.days(at) FROM t
WHERE ice.system.bucket(4, id) = 1 OR ice.system.hours(at) < -50;

-- Nested keys must reach the partitions that Spark gives them.
-- @plan SeracExchange
SELECT id, spark_partition_id() FROM (
  SELECT /*+ REPARTITION(7, parts, pair) */ *
  FROM (SELECT id, split(name, ' ') parts, struct(id / 3, array(at, NULL)) pair FROM t));
