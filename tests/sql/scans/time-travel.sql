-- Tags and branches read their own snapshots, and plans over different snapshots stay apart.
CREATE TABLE t (id INT, old STRING) USING iceberg;
INSERT INTO t VALUES (1, 'a'), (2, 'b');
ALTER TABLE t CREATE TAG first;
ALTER TABLE t CREATE BRANCH side;
ALTER TABLE t RENAME COLUMN old TO new;
ALTER TABLE t ADD COLUMN extra INT;
INSERT INTO t VALUES (3, 'c', 30);
INSERT INTO ice.db.t.branch_side VALUES (4, 'd', 40);
UPDATE t SET extra = 10 WHERE id = 1;

SELECT * FROM t;
SELECT * FROM t VERSION AS OF 'first';
SELECT * FROM t VERSION AS OF 'side';

-- @rerun aqe
SELECT id, count(*) FROM t GROUP BY id
UNION ALL SELECT id, count(*) FROM t VERSION AS OF 'first' GROUP BY id
UNION ALL SELECT id, count(*) FROM t VERSION AS OF 'side' GROUP BY id;

-- These snapshots have the same data files, and differ only in their deletes.
ALTER TABLE t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
INSERT INTO t SELECT id, 'e', 0 FROM range(10, 14, 1, 1);
ALTER TABLE t CREATE TAG whole;
DELETE FROM t WHERE id % 10 = 2 AND id > 9;
-- @rerun
SELECT id, count(*) FROM t GROUP BY id
UNION ALL SELECT id, count(*) FROM t VERSION AS OF 'whole' GROUP BY id;
