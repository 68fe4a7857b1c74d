-- String functions and LIKE, on multibyte text, NULs and invalid UTF-8.
CREATE TABLE t (id INT, s STRING, part STRING, n INT) USING iceberg;
INSERT INTO t VALUES
  (1, '', '', 0), (2, 'abc', 'bc', 2), (3, 'aé€😀z', '😀', -2), (4, NULL, 'a', 1),
  (5, 'one special day, many more requests than before', 'one special d', -2147483648),
  (6, 'a%b_c\\d', '%', 2147483647), (7, 'a\nb', NULL, NULL),
  (8, string(X'610062'), string(X'00'), -9),
  (9, string(X'61FF80C37A'), 'z', 3), (10, string(X'61E2827A'), 'a', -1), (11, 'aa', 'aaa', 1);

-- @rerun batches
SELECT id, length(s), octet_length(s), substring(s, 2), substring(s, 0, 2), substring(s, -3, 2),
  substring(s, n, 2), substring(s, 2, n), substring(s, n, 2147483647), substr(s, 3, 14),
  startswith(s, part), endswith(s, part), contains(s, part), startswith(s, 'a'), contains(s, ''),
  s < part, s >= 'abc', s = 'aé€😀z'
FROM t;

SELECT id, s LIKE '%', s LIKE '', s LIKE 'a%', s LIKE '%z', s LIKE '%b%', s LIKE 'a%z',
  s LIKE 'aa%a', s LIKE 'a_b', s LIKE 'a_z', s LIKE 'a___z', s LIKE '%_😀_',
  s LIKE '%special%requests%',
  s NOT LIKE '%requests%special%', s LIKE '%m_re%e', s LIKE 'a\\%b\\_%', s LIKE '%\\\\_',
  s LIKE 'a#%%#_c\\_' ESCAPE '#', s LIKE 'a%%b___%%' ESCAPE '%', s LIKE '_é%é_%' ESCAPE 'é'
FROM t;

-- @rerun
CREATE TABLE binaries (b BINARY) USING iceberg;
INSERT INTO binaries VALUES (X''), (X'C3A9FF00'), (NULL);

SELECT length(b), substring(b, 2, 2), substring(b, -5, 3), substring(b, 9), b < X'C4' FROM binaries;

SELECT s LIKE part FROM t WHERE id < 6;

-- @fallback collate
SELECT s COLLATE UTF8_LCASE = 'ABC' FROM t WHERE id < 6;
