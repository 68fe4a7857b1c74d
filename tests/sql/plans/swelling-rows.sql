-- Small rows that expand to gigabytes for each batch, wherever an expression can stand.
-- @rerun spill-seldom
CREATE TABLE t USING iceberg AS
  SELECT id, if(id < 1000, 1, 40000) n, string(id % 3000) s FROM range(0, 4000, 1, 1);
CREATE TABLE evens USING iceberg AS SELECT id * 2 k FROM range(0, 50000, 1, 1);
CREATE TABLE lists USING iceberg AS
  SELECT id, sequence(id % 7, id % 7 + 599) a, sequence(5L, 604L) b FROM range(0, 500, 1, 1);

SELECT count_if(array_contains((SELECT collect_list(k) FROM evens), id)),
  sum(element_at((SELECT map_from_entries(collect_list(struct(k, k + 1))) FROM evens), id)),
  sum(size(slice((SELECT collect_list(k) FROM evens), int(id) + 1, n)))
FROM t;
SELECT count_if(array_contains(l, id)) FROM t CROSS JOIN (SELECT collect_list(k) l FROM evens);
SELECT count_if(exists(a, x -> array_contains(b, x + 590))), sum(size(array_except(a, b)))
FROM lists;
SELECT count(*), sum(x) FROM (SELECT explode(sequence(1, n div 4)) x FROM t);
SELECT count(*) FROM t WHERE size(flatten(array_repeat(array(id, 1L, 2L, 3L), int(n div 8)))) > 10;
SELECT count(*) FROM t JOIN lists ON octet_length(repeat(s, n * 5)) % 1000 = lists.id;
SELECT count(*) FROM t JOIN evens ON repeat(s, n) = string(k);
SELECT id FROM t ORDER BY size(sequence(id, id + n)) DESC, id LIMIT 3;
SELECT sum(aggregate(transform(sequence(0L, 6000L), x -> size(sequence(0L, x + id))), 0L,
  (total, x) -> total + x))
FROM t WHERE id = 7;
