CREATE TABLE t USING iceberg AS SELECT id, CASE id % 50
    WHEN 0 THEN NULL WHEN 1 THEN 'oops' WHEN 2 THEN '[1]' WHEN 3 THEN '{"k":1,"z":{"a":1,"a":2}}'
    ELSE concat('{"z":[],"k":', id % 7, ',"o":{"k":[1,2],"x":', id, '.50}}')
  END j FROM range(6000);
CREATE TEMP VIEW parsed AS SELECT id, try_parse_json(j) v FROM t;

SELECT v:k::int, sum(v:o.x::double), count_if(v IS NULL) FROM parsed GROUP BY 1;
SELECT id, to_json(v:o), variant_get(v, '$.o.k', 'array<int>') FROM parsed;
SELECT id, v:k::int, v:[0]::int, to_json(v) FROM parsed;
SELECT parse_json(j):k::int, parse_json(j):o.x::double FROM t WHERE id % 50 > 3;
