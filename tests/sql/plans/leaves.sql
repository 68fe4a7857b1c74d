-- Rows that come from no table.
SET spark.serac.jvmInput=always;

-- @plan SeracRange
SELECT id, 1 FROM range(9223372036854775800, 9223372036854775807, 3, 5)
UNION ALL SELECT id, 2 FROM range(-9223372036854775801, -9223372036854775808, -4, 2)
UNION ALL SELECT id, 3 FROM range(7, 0, 2);
-- The sample shows where the partitions end.
SELECT id FROM (SELECT * FROM range(1000, -7, -3, 7)) TABLESAMPLE (20 PERCENT) REPEATABLE (5);
-- Relations that differ only in their rows must not be taken for each other.
-- @plan SeracLocalTableScan
SELECT a, count(*) FROM VALUES (1), (2), (NULL) t(a) GROUP BY a
UNION ALL SELECT a, count(*) FROM VALUES (1), (3), (NULL) t(a) GROUP BY a
UNION ALL SELECT 7, 7;
