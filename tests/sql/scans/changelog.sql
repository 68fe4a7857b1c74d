-- The changes of a table, read directly and through Iceberg's view.
CREATE TABLE t USING iceberg PARTITIONED BY (part) AS SELECT id, id % 2 part, 'a' v FROM range(6);
UPDATE t SET v = 'b' WHERE id = 2;
DELETE FROM t WHERE part = 1;

SELECT * FROM ice.db.t.changes;
SELECT _change_type, _change_ordinal, count(*) FROM ice.db.t.changes WHERE id > 1 GROUP BY 1, 2;

CALL ice.system.create_changelog_view(table => 'db.t', identifier_columns => array('id'));
-- @mixed
-- @plan SeracScan
SELECT * FROM t_changes;
