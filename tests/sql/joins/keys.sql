-- Keys of each type, several keys, computed keys and null-safe keys.
CREATE TABLE t USING iceberg AS
  SELECT id, int(v) small, v * 400000000000000000 big, v > 0 flag,
    CAST(v / 4 AS DECIMAL(9,2)) amount, CAST(v * 1E22 AS DECIMAL(38,4)) huge,
    date_add(DATE'1970-01-01', int(v)) day, timestamp_seconds(v) instant,
    concat(if(v % 2 = 0, 'a prefix that all share ', ''), v) text, binary(string(v)) bytes,
    double(elt(int(id % 6) + 1, '0.0', '-0.0', 'NaN', 'Infinity', '1.5', NULL)) special
  FROM (SELECT id, nullif(id % 41 - 20, 3) v FROM range(0, 60, 1, 2));
CREATE TABLE ends USING iceberg AS
  SELECT * FROM VALUES (9223372036854775807), (-9223372036854775808), (0), (NULL) AS ends(big);

-- @rerun shuffled
SELECT a.id, b.id FROM t a JOIN t b ON a.amount = b.amount;
SELECT a.id, b.id FROM t a JOIN t b ON a.huge = b.huge;
SELECT a.id, b.id FROM t a JOIN t b ON a.text = b.text;
SELECT a.id, b.id FROM t a JOIN t b ON a.bytes = b.bytes AND a.instant = b.instant;
SELECT a.id, b.id, a.special, b.special FROM t a JOIN t b ON a.special = b.special;
SELECT a.id, b.id FROM t a JOIN t b ON a.small = b.id;
SELECT a.id, b.id FROM t a JOIN t b ON a.amount * 4 = b.small + 1;
SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.small <=> b.small;
SELECT a.id, b.id FROM t a JOIN t b ON a.text <=> b.text AND a.special <=> b.special;
SELECT t.id, a.big FROM ends a JOIN ends b ON a.big = b.big LEFT JOIN t ON t.big = a.big;

-- @rerun table-switches
SELECT a.id, b.id FROM t a JOIN t b ON a.small = b.small;
SELECT a.id, b.id FROM t a JOIN t b ON a.small = b.small AND a.day = b.day;
SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.big = b.big AND a.flag = b.flag AND a.text = b.text;
