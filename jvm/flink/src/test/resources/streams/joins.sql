-- inner
SELECT a.id, a.t, a.w, b.id o, b.us FROM changes a JOIN others b ON a.k = b.k;

-- left, with a condition
SELECT a.g, a.v, b.v o, b.t FROM changes a LEFT JOIN others b ON a.k = b.k AND a.v < b.v + 3;

-- right, on two keys
SELECT a.id, b.id o FROM changes a RIGHT JOIN others b ON a.g = b.g AND a.us = b.us;

-- full, with duplicates
SELECT a.f, a.k, b.f o FROM changes a FULL JOIN others b ON a.k = b.k AND (a.f OR b.f);

-- nulls that match
SELECT a.id, b.id o FROM changes a JOIN others b ON a.w IS NOT DISTINCT FROM b.w AND a.f = b.f;

-- one row for each key
SELECT a.id, a.t, b.m FROM upserts a FULL JOIN plain b ON a.id = b.v;

-- rows with a key of their own
SELECT a.id, a.g, b.id o FROM upserts a LEFT JOIN others b ON a.k = b.k AND a.ts > b.ts - INTERVAL '9' HOUR;

-- two aggregates
SELECT a.k, a.n, b.g, b.s FROM (SELECT k, COUNT(*) n FROM plain GROUP BY k) a
JOIN (SELECT k, g, SUM(m) s FROM changes GROUP BY k, g) b ON a.k = b.k;

-- without a key
SELECT a.id, b.top FROM plain a JOIN (SELECT MAX(v) top FROM others WHERE v < 100) b ON a.v > b.top;

-- an aggregate of three tables
SELECT a.g, COUNT(*) n, MAX(c.t) t FROM plain a JOIN upserts b ON a.id = b.id LEFT JOIN others c ON b.k = c.k GROUP BY a.g;

-- keyed by one side
SELECT a.id, a.t, b.n FROM upserts a LEFT JOIN (SELECT k, COUNT(*) n FROM changes GROUP BY k) b ON a.k = b.k;

-- keyed without an upsert key
SELECT a.id, a.t, CAST(b.v AS STRING) v FROM upserts a JOIN plain b ON a.k = b.id;
