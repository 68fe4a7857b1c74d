-- Made-up click events and their dimensions. Every value is a hash of its row's number, so the
-- tables are the same on every machine. $events is the number of events, and $users of users.

-- name: events
WITH drawn AS (
  SELECT
    id,
    -- One user in a hundred has a fifth of the events.
    CAST($users * pow(pmod(xxhash64(id, 1), 1000000) / 1e6, 3) AS BIGINT) AS user_id,
    CAST(20000 * pow(pmod(xxhash64(id, 2), 1000000) / 1e6, 4) AS INT) AS product,
    timestamp_millis(1767225600000 + id * (7776000000 DIV $events) + pmod(xxhash64(id, 3), 90000)) AS at,
    CAST(pmod(xxhash64(id, 4), 100) AS INT) AS a,
    CAST(pmod(xxhash64(id, 5), 100) AS INT) AS b,
    CAST(pmod(xxhash64(id, 6), 100) AS INT) AS c,
    CAST(pmod(xxhash64(id, 7), 100000) AS INT) AS n
  FROM range(0, $events, 1, 4)
), shaped AS (
  SELECT
    *,
    CASE WHEN a < 55 THEN 'view' WHEN a < 75 THEN 'click' WHEN a < 85 THEN 'search'
      WHEN a < 93 THEN 'cart' WHEN a < 98 THEN 'purchase' ELSE 'refund' END AS kind,
    elt(1 + b * b DIV 1250, 'US', 'DE', 'IN', 'BR', 'JP', 'FR', 'NG', 'SE') AS country,
    elt(1 + c % 4, 'android', 'ios', 'windows', 'linux') AS os,
    elt(1 + n % 6, 'red shoes', 'café crème', 'USB-C "fast" cable', '東京 guide', 'tent, 2 person', 'lamp') AS words,
    transform(sequence(0, IF(n % 200 = 0, 30, n % 4)), i -> named_struct(
      'sku', concat('SKU-', lpad((product + i * 37) % 20000, 5, '0')),
      'quantity', 1 + (n + i) % 5,
      'price', CAST(((product + i * 37) * 131 % 20000 + 99) / 100 AS DECIMAL(9, 2)))) AS basket
  FROM drawn
)
SELECT
  id,
  IF(c < 2, NULL, user_id) AS user_id,
  concat_ws('-', substr(md5(concat(user_id, '/', to_date(at))), 1, 20), lpad(user_id, 15, '0')) AS visit,
  at,
  kind,
  IF(n % 50 = 0, NULL, IF(n % 97 = 0, concat(' ', lower(country)), country)) AS country,
  product,
  CAST(pmod(xxhash64(user_id, 8), 4294967296) AS BIGINT) AS address,
  IF(a < 85, NULL, CAST(n / 100 AS DECIMAL(9, 2))) AS amount,
  n / 731.0D + a AS latency,
  (pmod(xxhash64(id, 9), 1600000) - 800000) / 1e4 AS latitude,
  (pmod(xxhash64(id, 10), 3600000) - 1800000) / 1e4 AS longitude,
  concat(
    'https://', elt(1 + c % 3, 'www', 'm', 'shop'), '.example.', IF(b < 70, 'com', 'org'),
    '/catalog/', product % 40, '/products/', product,
    CASE WHEN a < 30 THEN '' ELSE concat('?utm_source=', elt(1 + n % 5, 'mail', 'ads', 'social', 'feed', 'partner'),
      '&campaign=c', n % 300, '&q=', url_encode(words)) END,
    IF(c = 7, '#reviews', '')) AS url,
  concat('Mozilla/5.0 (', os, ' ', 10 + c % 7, ') Browser/', 100 + n % 40, '.', b % 4) AS agent,
  date_format(at, IF(n % 3 = 0, 'yyyy-MM-dd HH:mm', 'yyyy-MM-dd HH:mm:ss')) AS client_time,
  concat('plan=', elt(1 + b % 3, 'free', 'plus', 'team'), ';theme=', IF(c < 40, 'dark', 'light'), ';test=t', n % 25) AS cookies,
  concat_ws(',', n, os, concat('"', replace(words, '"', ''), '"'), CAST(n / 7 AS DECIMAL(9, 2))) AS line,
  -- One document in a hundred is cut short, and one in fifty is missing.
  CASE WHEN b = 1 THEN concat('{"device":{"os":"', os) WHEN b IN (2, 3) THEN NULL ELSE to_json(named_struct(
    'device', named_struct('os', os, 'version', 10 + c % 7, 'mobile', c % 4 < 2),
    'query', IF(a < 40, NULL, words),
    'score', n / 1000.0D,
    'referrer', concat('https://news.example.net/story/', n % 5000),
    'items', basket,
    'seen', at)) END AS payload,
  IF(c < 5, NULL, slice(array('new', 'sale', 'gift', concat('tag', n % 500), 'eco', 'bulk'), 1 + a % 3, n % 5)) AS tags,
  basket,
  map('os', os, 'test', concat('t', n % 25), concat('flag', a % 5), IF(b < 50, 'on', 'off')) AS properties
FROM shaped;

-- name: users
SELECT
  id AS user_id,
  concat(initcap(substr(sha1(string(id)), 1, 7)), ' ', elt(1 + CAST(id % 4 AS INT), 'Müller', 'Rao', 'Silva', 'Smith')) AS name,
  concat('User.', id, '@', elt(1 + CAST(id % 3 AS INT), 'example.com', 'example.org', 'mail.example.net')) AS email,
  elt(1 + CAST(pmod(xxhash64(id), 5) AS INT), 'free', 'free', 'free', 'plus', 'team') AS plan,
  date_add(DATE '2023-01-01', CAST(pmod(xxhash64(id, 1), 1090) AS INT)) AS joined,
  IF(id < 10, NULL, id DIV 7) AS referrer
FROM range(0, $users, 1, 2);

-- name: visits
SELECT visit, min(at) AS started, min(agent) AS agent, count(*) AS hits FROM events GROUP BY visit;

-- name: networks
SELECT id * 2147483 AS first_address, id * 2147483 + 2000000 AS last_address, concat('AS', id % 150) AS owner
FROM range(2000);

-- name: campaigns
SELECT
  id AS campaign,
  timestamp_seconds(1767225600 + pmod(xxhash64(id), 7776000)) AS starts,
  timestamp_seconds(1767225600 + pmod(xxhash64(id), 7776000) + IF(id % 100 = 0, 2000000, 600 + id * 31 % 20000)) AS ends
FROM range(400);

-- name: prices
SELECT
  CAST(id DIV 30 AS INT) AS product,
  timestamp_seconds(1767225600 + id % 30 * 259200) AS valid_from,
  timestamp_seconds(1767225600 + (id % 30 + 1) * 259200) AS valid_to,
  CAST(pmod(xxhash64(id), 20000) / 100 AS DECIMAL(9, 2)) AS price
FROM range(600000);
