-- Each function over each type, with null values, null keys and groups of only nulls.
CREATE TABLE t USING iceberg AS
  SELECT nullif(int(id % 5), 4) k, int(v) small, v * 100000000000 big, v / 7 wide,
    float(v / 4) single,
    CAST(v / 8 AS DECIMAL(12,2)) amount, CAST(v * 1E20 AS DECIMAL(30,4)) huge, v > 0 flag,
    date_add(DATE'1970-01-01', int(v)) day, timestamp_seconds(v) instant,
    concat(if(id % 2 = 0, 'a prefix that all share ', 'é'), v) text
  FROM (SELECT id, if(id % 5 = 3 OR id % 7 = 0, NULL, id - 90) v FROM range(0, 200, 1, 3));

-- @rerun ansi aqe batches
-- @plan SeracHashAggregate
SELECT k, count(*), count(small), count(small, k), sum(small), sum(big), sum(wide), sum(single),
  sum(amount), sum(huge), avg(small), avg(big), avg(wide), avg(amount), avg(huge)
FROM t GROUP BY k;
SELECT count(*), count(small), sum(small), sum(wide), sum(amount), sum(huge),
  avg(small), avg(single), avg(amount), avg(huge)
FROM t;

-- @rerun batches
SELECT k, min(small), max(big), min(wide), max(single), min(amount), max(huge), min(flag),
  max(flag),
  min(day), max(instant)
FROM t GROUP BY k;
SELECT k, min(text), max(text), count(*) FROM t GROUP BY k;
SELECT min(text), max(text) FROM t;
SELECT k, sum(small) FILTER (WHERE flag), count(*) FILTER (WHERE text LIKE 'a%'),
  avg(amount) FILTER (WHERE small > 1000), min(day) FILTER (WHERE NOT flag)
FROM t GROUP BY k;
SELECT k + 1, sum(amount * 2) / count(*), sum(1), max(7)
FROM t GROUP BY k + 1 HAVING sum(small) > 0;

-- Input that turns out to be empty gives one row without keys, and none with them.
-- @rerun aqe
-- @anyplan
SELECT count(*), count(small), sum(small), sum(amount), avg(wide), avg(amount), min(text)
FROM t WHERE small % 2 = 5;
-- @anyplan
SELECT k, count(*) FROM t WHERE small % 2 = 5 GROUP BY k;
