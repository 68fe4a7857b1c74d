-- Strings joined by group.
CREATE TABLE t USING iceberg AS SELECT CAST(id % 4 AS INT) k, CAST(id AS INT) id,
  if(id % 4 = 3 OR id % 7 = 0, NULL, repeat(char(97 + id % 5), CAST(id % 15 AS INT))) s,
  if(id % 5 = 0, NULL, CAST(id * id % 13 AS INT)) n
FROM range(0, 200, 1, 1);

-- @rerun batches
SELECT k, listagg(s), string_agg(s, ', ') WITHIN GROUP (ORDER BY s DESC), listagg(s, NULL) FILTER (WHERE n > 3),
  listagg(s, '|') WITHIN GROUP (ORDER BY n, id DESC), listagg(s, '|') WITHIN GROUP (ORDER BY n DESC),
  listagg(id, '-') WITHIN GROUP (ORDER BY n NULLS LAST, s DESC NULLS FIRST, array(id)),
  listagg(binary(s), X'FF') WITHIN GROUP (ORDER BY -id)
FROM t GROUP BY k;

-- @rerun
SELECT k, listagg(DISTINCT s, ',') WITHIN GROUP (ORDER BY s), count(*) FROM t GROUP BY k;
SELECT length(listagg(DISTINCT s)), length(listagg(DISTINCT n, ' ')) FROM t;
SELECT listagg(s) FROM t WHERE id % 500 = 450;
SELECT id, listagg(s, '>') OVER (PARTITION BY k ORDER BY id ROWS 2 PRECEDING) FROM t;
