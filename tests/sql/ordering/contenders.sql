-- A top-K that reads its key first, and the other columns only where a row may win.
CREATE TABLE t USING iceberg AS
SELECT id, IF(id % 50 = 0, NULL, int(id * 37 % 41)) AS n, concat('https://example.com/', id * 7 % 300) AS url,
  CASE id % 100 WHEN 0 THEN double('NaN') WHEN 1 THEN -0.0D WHEN 2 THEN 0.0D ELSE id / 3D END AS real,
  named_struct('price', CAST(id * 11 % 97 AS DECIMAL(30, 2)), 'tags', array(id)) AS detail
FROM range(0, 300, 1, 3);
SET serac.test.eagerTopK=true;

-- @plan SeracContenders
SELECT * FROM t ORDER BY n DESC, id LIMIT 10;
SELECT * FROM t ORDER BY n, id LIMIT 4;
SELECT * FROM t ORDER BY n, id LIMIT 10 OFFSET 3;
SELECT * FROM t ORDER BY n DESC, id LIMIT 297;
SELECT * FROM t WHERE url LIKE '%1' ORDER BY url DESC LIMIT 5;
SELECT * FROM t WHERE n = 3 ORDER BY id LIMIT 50;
SELECT * FROM t ORDER BY real DESC, id LIMIT 2;
SELECT * FROM t ORDER BY real, id LIMIT 2;
-- @plan SeracContenders
SELECT url, detail FROM t ORDER BY detail.price DESC, id LIMIT 7;

-- A row that loses must still fail.
-- @error DIVIDE_BY_ZERO
SELECT id, 1 / n AS share FROM t ORDER BY id, share LIMIT 2;
