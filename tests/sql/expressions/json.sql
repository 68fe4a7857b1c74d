CREATE TABLE t USING iceberg AS SELECT id, CASE id % 50
    WHEN 0 THEN NULL WHEN 1 THEN 'oops' WHEN 2 THEN '{"k":1,"tags":["a"'
    WHEN 3 THEN '{"k":"x","k":null,"tags":[1,],"o":{}}' WHEN 4 THEN '{"k":"x","k":null,"o":3}'
    ELSE concat('{"k":', id % 7, ', "tags":["a","t', id % 3, '"], "o":{"x":', id, '.50,"y":"é\\n"}}')
  END j FROM range(6000);

SELECT id, json_tuple(j, 'k', 'o', 'none', 'k') FROM t;
SELECT tags, count(*) FROM t LATERAL VIEW OUTER json_tuple(j, 'tags') parts AS tags GROUP BY tags;
SELECT from_json(j, 'k INT, o STRUCT<x: DOUBLE>').k, from_json(j, 'k INT, o STRUCT<x: DOUBLE>').o.x FROM t;
SELECT p.k, tag, sum(p.o.x), count(p._corrupt_record)
FROM (SELECT from_json(j, 'k INT, tags ARRAY<STRING>, o STRUCT<x: DECIMAL(9,2)>, _corrupt_record STRING') p FROM t)
LATERAL VIEW OUTER explode(p.tags) AS tag GROUP BY ALL;
SELECT get_json_object(j, '$.o.y'), get_json_object(j, '$.tags[1]') FROM t WHERE get_json_object(j, '$.k') = '3';
SELECT to_json(struct(id, from_json(j, 'MAP<STRING,STRING>') m)) FROM t;

-- Fields that nothing reads are skipped, unless they could show.
CREATE TEMP VIEW parsed AS SELECT id, from_json(j, 'tags ARRAY<INT>, k INT, o STRUCT<x: DOUBLE>, _corrupt_record STRING') p FROM t;
SELECT p.k, sum(p.o.x), count(p) FROM parsed GROUP BY 1;
SELECT p.k, max(p.o.x), count_if(p IS NULL) FROM parsed GROUP BY 1;
SELECT id, p.k, p._corrupt_record FROM parsed;
SELECT id, p.k, p.o FROM (SELECT id, from_json('{"k":1,"tags":{"a":tru,"o":2}' || j, 'k INT, o INT, tags STRUCT<a: INT>') p FROM t) WHERE id < 9;

-- The keys and the arguments of an aggregate share one parse.
SELECT get_json_object(j, '$.k'), id % 2, count(get_json_object(j, '$.k')), max(get_json_object(j, '$.o.x')), sum(id)
FROM t WHERE get_json_object(j, '$.tags[0]') = 'a' GROUP BY 1, 2;
