-- Fewer partitions without a shuffle, over operators that mind where partitions end or do not.
CREATE TABLE t USING iceberg AS SELECT id, id % 7 k FROM range(0, 50, 1, 5);
ALTER TABLE t SET TBLPROPERTIES ('read.split.target-size' = '1000');

-- @plan SeracCoalesce
SELECT /*+ COALESCE(2) */ id FROM t WHERE k != 1;
SELECT count(*), sum(id) FROM (SELECT /*+ COALESCE(1) */ id FROM t WHERE k != 1);
-- @plan SeracCoalesce
SELECT /*+ COALESCE(3) */ * FROM (SELECT * FROM t UNION ALL SELECT * FROM t WHERE k < 3);
