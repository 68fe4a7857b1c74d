-- Writes to a branch, and staged for write-audit-publish, leave the main branch alone.
CREATE TABLE t USING iceberg TBLPROPERTIES ('write.wap.enabled' = 'true')
AS SELECT id FROM range(0, 5, 1, 1);
ALTER TABLE t CREATE BRANCH audit;

-- @write t.branch_audit
INSERT INTO ice.db.t.branch_audit VALUES (10);

SET spark.wap.branch=audit;
-- @write t.branch_audit
DELETE FROM t WHERE id = 2;
RESET spark.wap.branch;

SET spark.wap.id=staged;
-- @write t
INSERT INTO t VALUES (20);
RESET spark.wap.id;

CALL ice.system.publish_changes('db.t', 'staged');
SELECT * FROM t;
