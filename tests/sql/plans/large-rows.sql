-- Strings of several megabytes, gigabytes of them, and rows of many columns.
CREATE TABLE big USING iceberg AS
  SELECT id, id % 2 k, if(id = 3, NULL, concat(repeat('0123456789', 300000), id * 5 % 7)) s
  FROM range(0, 7, 1, 1);
-- The first query on this one makes 2.2 GB.
CREATE TABLE same USING iceberg AS
  SELECT id, if(id = 0, repeat('x', 1000000), 'y') s FROM range(0, 2200, 1, 1);

SELECT id, s, lag(s) OVER w, max(s) OVER w FROM big WINDOW w AS (PARTITION BY k ORDER BY s)
ORDER BY id;

-- @rerun
SELECT count(*), sum(octet_length(concat(repeat(s, 1000000), id))) FROM same WHERE id > 0;
SELECT sum(octet_length(concat(s, n))) FROM same LATERAL VIEW explode(sequence(1, 50)) AS n
WHERE id = 0;

CREATE TABLE wide USING iceberg AS SELECT parsed.* FROM (
  SELECT from_csv(array_join(sequence(id, id + 1999), ','),
    concat('c', array_join(sequence(1, 2000), ' STRING, c'), ' STRING')) parsed
  FROM range(0, 40, 1, 1));

-- @rerun spark.serac.memory.spillThreshold=1
SELECT *, lead(c2000) OVER (ORDER BY c7) FROM wide;
