-- session_window outside streams.
CREATE TABLE clicks USING iceberg AS
SELECT id, IF(id % 7 = 0, NULL, concat('a user with a long name ', id % 4)) AS who, int(id % 2) AS site,
  IF(id % 31 = 0, NULL, timestamp_seconds(1700000000 + id * id * 7 % 2999 * 60)) AS at,
  CAST(id % 13 AS DECIMAL(9, 2)) AS paid
FROM range(0, 300, 1, 3);

-- @rerun batches aqe
-- @plan SeracSessions
SELECT who, session_window.start, session_window.end, count(*), sum(paid), avg(id), min(at)
FROM clicks GROUP BY session_window(at, '30 minutes'), who;
SELECT who, site, session_window, count(DISTINCT paid), max(id)
FROM clicks GROUP BY who, session_window(at, '1 hour'), site;
-- @rerun

-- Lists follow time, and a window that ends where the next starts is joined to it.
SELECT who, session_window.start, collect_list(at), first(at), last(at), max(who)
FROM clicks GROUP BY who, session_window(at, '7 minutes');
SELECT site, session_window.end, max(who) FROM clicks GROUP BY site, session_window(at, '20 minutes');
SELECT session_window FROM clicks GROUP BY session_window(CAST(at AS TIMESTAMP_NTZ), '15 minutes');
SELECT array(site), session_window.start, count(DISTINCT who), count(DISTINCT paid)
FROM clicks GROUP BY array(site), session_window(at, '45 minutes');

-- A gap for each row. A long window covers later short ones.
-- @mixed
SELECT who, session_window.start, session_window.end, count(*) FROM clicks
GROUP BY who, session_window(at, CASE id % 5 WHEN 0 THEN '3 hours' WHEN 1 THEN '0 seconds' ELSE '5 minutes' END);
