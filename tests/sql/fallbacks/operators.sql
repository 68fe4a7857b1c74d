-- Operators and functions that stay in Spark give its answer, and say why.
CREATE TABLE t USING iceberg AS SELECT id, id % 3 k, string(id % 4) text FROM range(0, 30, 1, 3);

-- @rerun aqe
-- @fallback json_tuple
SELECT id, json_tuple(concat('{"k":', k, '}'), text) FROM t;

-- @rerun
-- @fallback sentences
SELECT sentences(text) FROM t;
-- @fallback histogram_numeric
SELECT k, histogram_numeric(k, 3)[0].x FROM t GROUP BY k;
-- @fallback collat
SELECT count(*) FROM t GROUP BY text COLLATE UTF8_LCASE;

-- Spark turns these into calls of Java methods.
-- @fallback the function aes_encrypt is
SELECT aes_encrypt(text, '0123456789abcdef', 'ECB') FROM t;
-- @fallback the function xpath_int is
SELECT xpath_int(concat('<a>', text, '</a>'), 'a') FROM t;
