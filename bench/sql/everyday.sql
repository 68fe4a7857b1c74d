-- Everyday queries over the tables of event_tables.sql. Each ends in a small result that depends on
-- all that it computes.

-- name: from-json
SELECT p.device.os, count(p.query), sum(p.score), max(p.seen), sum(size(p.items)), max(p.referrer)
FROM (SELECT from_json(payload, 'device STRUCT<os: STRING, version: INT, mobile: BOOLEAN>, query STRING,
  score DOUBLE, referrer STRING, items ARRAY<STRUCT<sku: STRING, quantity: INT, price: DECIMAL(9, 2)>>,
  seen TIMESTAMP') AS p FROM events) GROUP BY 1;

-- name: from-json-field
SELECT kind, avg(from_json(payload, 'score DOUBLE, query STRING').score) FROM events GROUP BY kind;

-- name: from-json-explode
SELECT item.sku, sum(item.quantity * item.price) AS revenue
FROM events LATERAL VIEW explode(from_json(payload,
  'items ARRAY<STRUCT<sku: STRING, quantity: INT, price: DECIMAL(9, 2)>>').items) AS item
WHERE kind <> 'view' GROUP BY 1 ORDER BY revenue DESC, sku LIMIT 20;

-- name: to-json
SELECT kind, sum(length(document)), max(document)
FROM (SELECT kind, to_json(struct(id, at, country, amount, tags, basket)) AS document FROM events) GROUP BY kind;

-- name: json-tuple
SELECT query, count(*), max(referrer), max(score)
FROM events LATERAL VIEW json_tuple(payload, 'query', 'referrer', 'score') AS query, referrer, score GROUP BY 1;

-- name: json-paths
SELECT get_json_object(payload, '$.device.os'), count(get_json_object(payload, '$.query')),
  max(get_json_object(payload, '$.items[0].sku')) FROM events GROUP BY 1;

-- name: variant
SELECT variant_get(v, '$.device.version', 'int'), sum(variant_get(v, '$.score', 'double'))
FROM (SELECT try_parse_json(payload) AS v FROM events) GROUP BY 1;

-- name: from-csv
SELECT r.os, r.words, sum(r.n), sum(r.share)
FROM (SELECT from_csv(line, 'n INT, os STRING, words STRING, share DECIMAL(9, 2)') AS r FROM events) GROUP BY 1, 2;

-- name: parse-url
SELECT parse_url(url, 'HOST'), parse_url(url, 'QUERY', 'utm_source'), count(*), max(parse_url(url, 'PATH'))
FROM events GROUP BY 1, 2;

-- name: url-decode
SELECT url_decode(regexp_extract(url, '[?&]q=([^&#]*)', 1)), count(*) FROM events GROUP BY 1;

-- name: str-to-map
SELECT m['plan'], m['theme'], count(DISTINCT m['test'])
FROM (SELECT str_to_map(cookies, ';', '=') AS m FROM events) GROUP BY 1, 2;

-- name: format-string
SELECT kind, max(label), sum(length(label))
FROM (SELECT kind, format_string('%s-%08d-%.2f', kind, id, latency) AS label FROM events) GROUP BY kind;

-- name: format-number
SELECT kind, sum(length(format_number(latency * 1000, 2))), max(to_char(amount, '999,990.00')) FROM events GROUP BY kind;

-- name: to-number
SELECT kind, sum(try_to_number(substring_index(line, ',', -1), '99999.99')) FROM events GROUP BY kind;

-- name: parse-times
SELECT hour(t), count(*), max(t)
FROM (SELECT to_timestamp(client_time, 'yyyy-MM-dd HH:mm[:ss]') AS t FROM events) GROUP BY 1;

-- name: local-times
SELECT date_format(from_utc_timestamp(at, 'America/New_York'), 'yyyy-MM-dd EEE'), count(*), sum(amount)
FROM events GROUP BY 1;

-- name: calendar
SELECT day, count(*) FROM users LATERAL VIEW explode(sequence(joined, date_add(joined, 20))) AS day GROUP BY day;

-- name: nested-to-text
SELECT kind, sum(length(string(basket))), max(string(tags)), max(string(properties)) FROM events GROUP BY kind;

-- name: regex
SELECT regexp_extract(agent, '\\((\\w+) (\\d+)\\)', 1), regexp_replace(agent, '.*Browser/(\\d+).*', '$1'), count(*)
FROM events WHERE url RLIKE '/catalog/[12]\\d?/' GROUP BY 1, 2;

-- name: clean-text
SELECT coalesce(upper(trim(country)), '?'), split(url, '/')[4], count(*), max(initcap(substr(cookies, 6, 12)))
FROM events WHERE lower(agent) NOT LIKE '%linux%' GROUP BY 1, 2;

-- name: digests
SELECT kind, max(sha2(url, 256)), min(md5(visit)) FROM events GROUP BY kind;

-- name: trigonometry
SELECT kind, avg(12742 * asin(sqrt(pow(sin(radians(latitude - 52.5) / 2), 2)
  + cos(radians(52.5)) * cos(radians(latitude)) * pow(sin(radians(longitude - 13.4) / 2), 2))))
FROM events GROUP BY kind;

-- name: explode
SELECT sku, sum(quantity * price) AS revenue FROM events LATERAL VIEW inline(basket) items
GROUP BY sku ORDER BY revenue DESC, sku LIMIT 20;

-- name: explode-map
SELECT key, value, count(*) FROM events LATERAL VIEW explode(properties) pairs GROUP BY 1, 2;

-- name: fold
SELECT kind, sum(aggregate(basket, 0D, (total, item) -> total + item.quantity * item.price)) FROM events GROUP BY kind;

-- name: array-sort
SELECT array_sort(basket, (l, r) -> CASE WHEN l.price > r.price THEN -1 WHEN l.price < r.price THEN 1 ELSE 0 END)[0].quantity,
  count(*) FROM events GROUP BY 1;

-- name: zip
SELECT kind, sum(array_max(zip_with(basket.quantity, basket.price, (q, p) -> q * p))),
  sum(size(filter(arrays_zip(tags, basket), pair -> pair.tags IS NOT NULL))) FROM events GROUP BY kind;

-- name: map-lambdas
SELECT array_join(map_keys(transform_keys(map_filter(properties, (k, v) -> v <> 'off'), (k, v) -> upper(k))), ','),
  sum(array_max(map_values(transform_values(properties, (k, v) -> length(v))))) FROM events GROUP BY 1;

-- name: tags
SELECT array_contains(tags, 'sale'), size(array_intersect(tags, array('gift', 'eco'))), count(*) FROM events GROUP BY 1, 2;

-- name: listagg
SELECT length(path) DIV 100, count(*), max(path)
FROM (SELECT listagg(kind, '>') WITHIN GROUP (ORDER BY at, id) AS path FROM events GROUP BY visit) GROUP BY 1;

-- name: sorted-lists
SELECT size(steps) DIV 100, count(*), max(steps[0].product)
FROM (SELECT sort_array(collect_list(struct(at, product, kind))) AS steps FROM events GROUP BY user_id) GROUP BY 1;

-- name: sets
SELECT size(products) DIV 20, count(*) FROM (SELECT collect_set(product) AS products FROM events GROUP BY user_id) GROUP BY 1;

-- name: percentiles
SELECT kind, percentile(latency, array(0.5, 0.9, 0.99)), median(amount) FROM events GROUP BY kind;

-- name: statistics
SELECT country, stddev(latency), corr(latitude, latency), approx_count_distinct(visit), max_by(kind, id)
FROM events GROUP BY country;

-- name: distinct-strings
SELECT kind, count(DISTINCT url), count(DISTINCT visit) FROM events GROUP BY kind;

-- name: daily-users
SELECT to_date(at), count(DISTINCT user_id), count_if(kind = 'purchase') FROM events GROUP BY 1;

-- name: top-pages
SELECT url, count(*) AS hits FROM events GROUP BY url ORDER BY hits DESC, url LIMIT 50;

-- name: pivot
SELECT count(*), sum(view), sum(click), sum(cart), sum(purchase) FROM (SELECT user_id, kind, latency FROM events)
PIVOT (sum(latency) FOR kind IN ('view', 'click', 'search', 'cart', 'purchase', 'refund'));

-- name: unpivot
SELECT kind, measure, avg(value) FROM (SELECT kind, latency, latitude, longitude FROM events)
UNPIVOT (value FOR measure IN (latency, latitude, longitude)) GROUP BY 1, 2;

-- name: cube
SELECT kind, country, month(at), sum(amount), count(*) FROM events GROUP BY CUBE (kind, country, month(at));

-- name: session-window
SELECT hits DIV 10, count(*), max(session_window.end)
FROM (SELECT session_window, count(*) AS hits FROM events GROUP BY user_id, session_window(at, '30 minutes')) GROUP BY 1;

-- name: sliding-window
SELECT window.start, count(*) AS hits FROM events GROUP BY window(at, '1 hour', '15 minutes'), kind
ORDER BY hits DESC, start LIMIT 20;

-- name: gaps
SELECT kind, count_if(at > previous + INTERVAL 30 MINUTES), sum(spent) FROM (
  SELECT kind, at, lag(at) OVER w AS previous, sum(amount) OVER w AS spent FROM events
  WINDOW w AS (PARTITION BY user_id ORDER BY at, id)) GROUP BY kind;

-- name: latest
SELECT kind, count(*), max(url) FROM (
  SELECT kind, url, row_number() OVER (PARTITION BY visit ORDER BY at DESC, id) AS place FROM events)
WHERE place = 1 GROUP BY kind;

-- name: funnel
SELECT count(viewed), count_if(carted > viewed), count_if(bought > carted) FROM (
  SELECT min(at) FILTER (WHERE kind = 'view') AS viewed, min(at) FILTER (WHERE kind = 'cart') AS carted,
    max(at) FILTER (WHERE kind = 'purchase') AS bought FROM events GROUP BY user_id, product % 40);

-- name: cohorts
SELECT trunc(joined, 'quarter'), plan, weekofyear(at), count(DISTINCT user_id)
FROM events JOIN users USING (user_id) GROUP BY 1, 2, 3;

-- name: string-join
SELECT v.agent, count(*), max(e.at - v.started) FROM events e JOIN visits v USING (visit) GROUP BY 1;

-- name: anti-join
SELECT plan, count(*) FROM users u
WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.user_id AND kind = 'purchase') GROUP BY plan;

-- name: range-join
SELECT owner, count(*) FROM events JOIN networks ON address BETWEEN first_address AND last_address
WHERE kind = 'purchase' GROUP BY owner;

-- name: overlap-join
SELECT campaign, count(*) FROM visits JOIN campaigns ON started < ends AND started + INTERVAL 1 HOUR > starts
WHERE hits > 1 GROUP BY campaign;

-- name: as-of-join
SELECT kind, sum(price) FROM events e JOIN prices p ON e.product = p.product AND at >= valid_from AND at < valid_to
GROUP BY kind;

-- name: recursion
WITH RECURSIVE tree(user_id, depth) AS (
  SELECT user_id, 0 FROM users WHERE referrer IS NULL
  UNION ALL SELECT u.user_id, depth + 1 FROM users u JOIN tree t ON u.referrer = t.user_id)
SELECT depth, count(*) FROM tree GROUP BY depth;

-- name: uuid
SELECT plan, count(*), min(length(key)), max(spent) FROM (
  SELECT uuid() AS key, plan, visit, sum(amount) AS spent FROM events JOIN users USING (user_id) GROUP BY plan, visit)
GROUP BY plan;

-- name: row-ids
SELECT count(DISTINCT key), sum(hits) FROM (
  SELECT monotonically_increasing_id() AS key, count(*) AS hits FROM events GROUP BY user_id, product);

-- name: salted
SELECT product, sum(hits) AS total FROM (
  SELECT product, count(*) AS hits FROM events JOIN users USING (user_id) GROUP BY product, floor(rand() * 16))
GROUP BY product ORDER BY total DESC, product LIMIT 20;

-- name: top-wide
SELECT id, at, url, agent, payload, string(basket) FROM events ORDER BY latency DESC, id LIMIT 100;

-- name: first-rows
SELECT id, at, url, payload FROM events WHERE user_id = 77777 AND kind <> 'refund' LIMIT 1000;
