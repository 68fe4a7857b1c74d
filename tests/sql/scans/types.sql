-- Every primitive type, with nulls and the ends of its range.
CREATE TABLE t (
  id INT NOT NULL, flag BOOLEAN, small INT, big BIGINT, single FLOAT, wide DOUBLE,
  d9 DECIMAL(9,2), d18 DECIMAL(18,4), d20 DECIMAL(20,0), d38 DECIMAL(38,10),
  day DATE, instant TIMESTAMP, local TIMESTAMP_NTZ, text STRING, bytes BINARY) USING iceberg;
INSERT INTO t VALUES
  (1, true, 2147483647, 9223372036854775807, float('NaN'), double('Infinity'),
    9999999.99, 99999999999999.9999, 99999999999999999999, 9999999999999999999999999999.9999999999,
    DATE'9999-12-31', TIMESTAMP'9999-12-31 23:59:59.999999', TIMESTAMP_NTZ'2024-03-10 02:30:00',
    'longer than twelve bytes, with é and 雪', X'00FF00FF00FF00FF00FF00FF00FF00'),
  (2, false, -2147483648, -9223372036854775808, float('-0.0'), double('-0.0'),
    -9999999.99, -99999999999999.9999, -99999999999999999999,
    -9999999999999999999999999999.9999999999,
    DATE'0001-01-01', TIMESTAMP'0001-01-01 00:00:00', TIMESTAMP_NTZ'1969-12-31 23:59:59.999999',
    '', X''),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, true, 0, 0, 1.4E-45, 4.9E-324, -0.01, 0, -1, 0.0000000001,
    DATE'1582-10-10', TIMESTAMP'1970-01-01 00:00:00', TIMESTAMP_NTZ'1970-01-01 00:00:00',
    'twelve bytes', X'80');
CREATE TABLE repeated USING iceberg AS SELECT t.* FROM t, range(300);

-- @rerun batches
-- @plan SeracScan
SELECT * FROM t;
SELECT * FROM repeated;
SELECT text, id, text AS again FROM t;
SELECT 1 FROM repeated;
SELECT * FROM repeated WHERE d38 < 0 OR text = 'twelve bytes';
SELECT id FROM t WHERE flag AND day > DATE'1500-01-01' AND bytes >= X'01' AND single > 0;

-- Every type through a shuffle, a sort, a broadcast and as a key.
SELECT /*+ REPARTITION(3) */ * FROM t;
SELECT * FROM repeated ORDER BY id DESC;
SELECT /*+ BROADCAST(b) */ b.* FROM repeated a JOIN t b ON a.id = b.id;
SELECT DISTINCT * FROM repeated;

SET spark.sql.session.timeZone=America/Los_Angeles;
SELECT instant, local FROM t WHERE local > TIMESTAMP_NTZ'1969-12-31 23:59:59';
