-- Structs, lists and maps, with nulls and empties at every level, in small pages.
CREATE TEMPORARY VIEW source AS
  SELECT id,
    if(id % 7 = 0, NULL, named_struct(
      'a', if(id % 5 = 0, NULL, named_struct('b', if(id % 3 = 0, NULL, id), 'c', string(id % 4))),
      'wide', CAST(id * 1000000007 AS DECIMAL(30,2)) * 1000000000000,
      'tags', if(id % 4 = 0, NULL, array_repeat(concat('a long enough tag ', id), int(id % 3))))) s,
    if(id % 11 = 0, NULL, transform(array_repeat(0, int(id % 4)), (x, i) ->
      if(id % 5 = i, NULL, array_repeat(if(id % 2 = 0, id / 4, NULL), i)))) grid,
    if(id % 13 = 0, NULL, transform(array_repeat(0, int(id % 3)), (x, i) ->
      named_struct('day', date_add(DATE'1969-12-01', int(id)), 'flag', i = 0,
        'at', timestamp_seconds(id * 1000), 'bytes', unhex(md5(string(id + i)))))) events,
    CASE id % 6 WHEN 0 THEN NULL WHEN 1 THEN map() ELSE
      map(string(id), named_struct('n', int(id), 'm', map(int(id), float(id))), 'none', NULL) END m
  FROM range(0, 900, 1, 1);
CREATE TABLE one USING iceberg TBLPROPERTIES (
  'write.parquet.page-row-limit' = '100', 'write.parquet.dict-size-bytes' = '1024')
  AS SELECT * FROM source;
CREATE TABLE two USING iceberg TBLPROPERTIES (
  'write.parquet.page-version' = 'v2', 'write.parquet.page-row-limit' = '100',
  'write.parquet.row-group-size-bytes' = '20000')
  AS SELECT * FROM source;

-- @rerun batches
SELECT * FROM one;
-- @rerun
SELECT * FROM two;
-- @rerun scan-switches
SELECT * FROM one WHERE id BETWEEN 290 AND 310 OR id = 899;
-- @rerun
SELECT * FROM two WHERE id % 97 = 0;

-- Only some leaves, and conditions on nested values.
SELECT s.a.c, s.tags, events.day, m['none'].n FROM one WHERE s.a.b > 800;
SELECT id, s.a IS NULL, s.wide FROM two WHERE s.a.b IS NULL;
SELECT id, grid FROM one WHERE size(grid) = 3 AND m IS NOT NULL;
SELECT s.a.c, count(*), sum(s.a.b) FROM two GROUP BY s.a.c;

-- Through joins, sorts and shuffles.
-- @rerun shuffled
SELECT one.s, one.m, two.grid, two.events FROM one LEFT JOIN two ON one.id = two.id * 2;
-- @rerun
SELECT id, s, events, m FROM one ORDER BY s.a.b DESC, id;
SELECT /*+ REPARTITION(3, id) */ * FROM two;
