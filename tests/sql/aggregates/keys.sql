-- Keys that suit each kind of hash table, and keys that outgrow their first kind.
CREATE TABLE t USING iceberg AS
  SELECT id, nullif(int(id % 100) - 50, 0) dense, id * 6364136223846 % 9000000000000000 sparse,
    CASE id WHEN 15000 THEN 9223372036854775807 WHEN 15001 THEN -9223372036854775808
      ELSE id % 10 END growing,
    elt(int(id % 4) + 1, 'a', '', 'a string of more than twelve bytes', NULL) tag,
    concat('a shared prefix ', id % 7000) text, CAST(id % 9 * 1E25 AS DECIMAL(38,2)) huge,
    double(elt(int(id % 5) + 1, '0.0', '-0.0', 'NaN', '-Infinity', NULL)) special
  FROM range(0, 20000, 1, 2);

-- @rerun table-switches
SELECT dense, count(*), sum(id) FROM t GROUP BY dense;
SELECT growing, tag, count(*), sum(id) FROM t GROUP BY growing, tag;
SELECT sparse, dense, count(*), avg(id), max(text) FROM t GROUP BY sparse, dense;

-- @rerun batches
SELECT growing, count(*) FROM t GROUP BY growing;
SELECT text, count(*), min(id) FROM t GROUP BY text;
SELECT huge, tag, id % 2 = 0, count(*) FROM t GROUP BY ALL;
SELECT special, float(special), count(*) FROM t GROUP BY ALL;
SELECT id % 5, min(special), max(special), sum(special) FROM t GROUP BY ALL;

-- Spark's default number of partitions.
RESET spark.sql.shuffle.partitions;
-- @rerun aqe spark.serac.taskSizing.enabled=false
SELECT text, count(*) FROM t GROUP BY text;
