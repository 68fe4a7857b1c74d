-- every aggregate
SELECT k, COUNT(*) a, COUNT(v) b, SUM(v) c, SUM(k) d, SUM(d) e, SUM(r) f, SUM(m) h, SUM(w) i, AVG(v) j, AVG(k) l,
  AVG(d) n, AVG(r) o, AVG(m) p, AVG(w) q, SUM(CAST(v AS TINYINT)) s, AVG(CAST(k AS SMALLINT)) u
FROM events GROUP BY k;

-- extremes, which seldom change
SELECT g, f, MIN(v) a, MAX(t) b, MIN(t) c, MAX(us) d, MIN(w) e, MAX(d) h, MAX(dt) i, MIN(m) j FROM events GROUP BY g, f;

-- wide keys that may be null
SELECT w, us, g, COUNT(*) FILTER (WHERE f) a, MAX(ts) b FROM plain GROUP BY w, us, g;

-- no key
SELECT COUNT(*) a, SUM(m) FILTER (WHERE v > 3) b FROM plain;

-- no aggregate
SELECT DISTINCT t, m FROM plain;

-- distinct values
SELECT g, COUNT(DISTINCT v) a, COUNT(DISTINCT v) FILTER (WHERE f) b, SUM(DISTINCT v) c, COUNT(DISTINCT t) d,
  COUNT(DISTINCT w) FILTER (WHERE k < 5) e, COUNT(DISTINCT us) h, AVG(DISTINCT d) i
FROM events GROUP BY g;

-- keyed by its group
SELECT COALESCE(k, -1) k, MAX(v) a, COUNT(t) b FROM plain GROUP BY COALESCE(k, -1);

-- retracted sums
SELECT k, COUNT(v) a, SUM(v) b, SUM(d) c, SUM(m) e, AVG(w) h, AVG(k) i, SUM(r) FILTER (WHERE f) j FROM changes GROUP BY k;

-- retracted extremes
SELECT k, COUNT(*) a, MIN(v) b, MAX(t) c, MAX(w) e, MIN(us) h, MAX(d) FILTER (WHERE f) i FROM changes GROUP BY k;

-- retracted distinct values
SELECT k, COUNT(DISTINCT t) a, COUNT(DISTINCT v) b, SUM(DISTINCT v) FILTER (WHERE f) c FROM changes GROUP BY k;

-- retracted groups, stamped
SELECT g, COUNT(*) a FROM changes GROUP BY g;

-- an aggregate of an aggregate
SELECT n, COUNT(*) a, MAX(top) b, MIN(k) c FROM (SELECT k, COUNT(*) n, MAX(v) top FROM plain GROUP BY k) GROUP BY n;

-- a union
SELECT k, SUM(v) a FROM (SELECT k, v FROM plain UNION ALL SELECT k + 1000, v FROM plain) WHERE k < 1000 GROUP BY k;

-- upserts
SELECT id, g, w, us FROM upserts;

-- an aggregate of upserts
SELECT g, SUM(m) a, MIN(v) b FROM upserts GROUP BY g;

-- the first to arrive
SELECT id, k, t FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k, g ORDER BY pt) n FROM events) WHERE n = 1;

-- the last to arrive
SELECT id, k, t FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt DESC) n FROM events) WHERE n = 1;

-- the latest
SELECT id, k, w FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) n FROM events) WHERE n = 1;

-- the top one
SELECT * FROM (SELECT k, id, t, ROW_NUMBER() OVER (PARTITION BY k ORDER BY m DESC, t) n FROM plain) WHERE n <= 1;

-- the top few, with ties
SELECT * FROM (SELECT g, id, v, ROW_NUMBER() OVER (PARTITION BY g, k ORDER BY v DESC NULLS FIRST) n FROM plain) WHERE n <= 4;

-- the top few, unnumbered
SELECT k, id, us FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY us NULLS LAST, w DESC) n FROM plain) WHERE n <= 5;

-- some ranks
SELECT k, id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY d, g) n FROM plain) WHERE n BETWEEN 3 AND 6;

-- the top of all
SELECT id, m FROM plain ORDER BY m DESC, t LIMIT 20;

-- some of all
SELECT id, t FROM plain LIMIT 7 OFFSET 3;

-- the top of growing counts
SELECT g, n FROM (
  SELECT g, n, ROW_NUMBER() OVER (PARTITION BY g ORDER BY n DESC) p FROM (SELECT g, k, COUNT(*) n FROM plain GROUP BY g, k))
WHERE p = 1;

-- tumbling windows
SELECT g, window_start, window_end, COUNT(*) a, SUM(w) b, AVG(m) c, MAX(t) e, MIN(d) FILTER (WHERE f) h
FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '4' HOUR) GROUP BY g, window_start, window_end;

-- windows without aggregates
SELECT k, window_end FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' HOUR) GROUP BY k, window_start, window_end;

-- windows of retracted rows
SELECT g, window_end, COUNT(v) a, SUM(m) b FROM TUMBLE(TABLE timed_changes, DESCRIPTOR(ts), INTERVAL '2' DAY)
GROUP BY g, window_start, window_end;

-- hopping windows
SELECT k, window_start, SUM(v) a, MAX(t) b
FROM HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '2' HOUR, INTERVAL '6' HOUR) GROUP BY k, window_start, window_end;

-- cumulating windows
SELECT k, window_start, window_end, COUNT(v) a, MIN(t) b, AVG(d) c
FROM CUMULATE(TABLE events, DESCRIPTOR(ts), INTERVAL '2' HOUR, INTERVAL '8' HOUR) GROUP BY k, window_start, window_end;

-- the same windows again
SELECT window_start, MAX(n) a FROM (
  SELECT k, window_start, window_end, COUNT(*) n
  FROM HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '3' HOUR) GROUP BY k, window_start, window_end)
GROUP BY window_start, window_end;

-- windows of windows
SELECT window_end, SUM(n) a FROM TUMBLE(
  (SELECT window_time tm, COUNT(*) n
   FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '1' HOUR) GROUP BY g, window_start, window_end, window_time),
  DESCRIPTOR(tm), INTERVAL '1' DAY)
GROUP BY window_start, window_end;

-- session windows
SELECT k, window_start, window_end, COUNT(*) a, MAX(t) b, SUM(m) c
FROM SESSION(TABLE events PARTITION BY k, DESCRIPTOR(ts), INTERVAL '3' HOUR) GROUP BY k, window_start, window_end;
