-- A key filter lets some rows of other keys through, so it must not thin out groups whose results
-- can fail for lack of rows.
CREATE TABLE facts USING iceberg AS SELECT id % 50 k, id a, int(id < 50) n FROM range(0, 5000, 1, 1);
CREATE TABLE few USING iceberg AS SELECT id k, id % 10 flag FROM range(50);

-- @plan keyFilters
SELECT k, mean FROM (SELECT k, sum(a) / 7 mean FROM facts GROUP BY k) JOIN few USING (k) WHERE flag = 1;

-- @noplan keyFilters
SELECT k, mean FROM (SELECT k, sum(a) / sum(n) mean FROM facts GROUP BY k) JOIN few USING (k) WHERE flag = 1;
