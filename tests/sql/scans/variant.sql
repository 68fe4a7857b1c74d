-- Variants as they are, and shredded: by type, into objects and arrays, and only in part.
CREATE TEMPORARY VIEW source AS
  SELECT id,
    parse_json(CASE id % 20
      WHEN 0 THEN NULL WHEN 1 THEN 'null' WHEN 2 THEN '"not an object"' WHEN 3 THEN '{}'
      WHEN 4 THEN '{"n": "not a number", "list": 5, "inner": [], "rare": {"z": 1, "a": [2]}}'
      WHEN 5 THEN '{"n": null, "list": [], "inner": {"other": true}}'
      ELSE format_string(
        '{"n": %d, "price": %d.25, "text": "%s", "list": [%d, null, "x", [1]], "odd%d": 1e3,'
          || '"inner": {"flag": %s, "rows": [{"a": 1}, {"a": 2, "b": "y"}]}}',
        id * 1000, id, repeat('é', int(id)), id, id, id % 2 = 0) END) v,
    CAST(if(id % 9 = 0, NULL, id) AS VARIANT) number,
    named_struct('v', parse_json(concat('[', id, ']')),
      'many', array(parse_json('{"a": 1}'), NULL)) s
  FROM range(0, 300, 1, 1);
-- Stock's vectorized reader fails on a file with a list of variants, even if that is not selected.
CREATE TABLE plain USING iceberg TBLPROPERTIES ('format-version' = '3',
  'read.parquet.vectorization.enabled' = 'false') AS SELECT * FROM source;
CREATE TABLE shredded USING iceberg TBLPROPERTIES ('format-version' = '3',
  'read.parquet.vectorization.enabled' = 'false',
  'write.parquet.shred-variants' = 'true', 'write.parquet.page-row-limit' = '50')
  AS SELECT * FROM source;

SELECT * FROM plain;
-- @rerun batches
SELECT * FROM shredded;
-- @rerun
SELECT v, s.v FROM shredded WHERE id % 7 = 4 AND v IS NOT NULL;
SELECT plain.v, shredded.v FROM plain JOIN shredded USING (id) ORDER BY id;
-- @mixed
SELECT schema_of_variant(v), variant_get(v, '$.inner.rows[1].b', 'string') FROM shredded;
