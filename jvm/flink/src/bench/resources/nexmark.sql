-- person
CREATE TABLE person (
  id BIGINT, name STRING, email STRING, card STRING, city STRING, state STRING, ts TIMESTAMP(3),
  extra STRING);

-- auction
CREATE TABLE auction (
  id BIGINT, item STRING, description STRING, opening BIGINT, reserve BIGINT, ts TIMESTAMP(3),
  expires TIMESTAMP(3), seller BIGINT, category BIGINT, extra STRING);

-- bid
CREATE TABLE bid (
  auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, ts TIMESTAMP(3),
  extra STRING);

-- q0 passes every bid through.
SELECT auction, bidder, price, ts, extra FROM bid;

-- q1 converts prices to euros.
SELECT auction, bidder, 0.908 * price AS price, ts, extra FROM bid;

-- q2 picks some auctions.
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0;

-- q3 finds who sells one category in three states.
SELECT p.name, p.city, p.state, a.id FROM auction a JOIN person p ON a.seller = p.id
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA');

-- q4 averages the closing prices of each category.
SELECT category, AVG(closing) AS price FROM (
  SELECT a.category, MAX(b.price) AS closing
  FROM auction a JOIN bid b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires
  GROUP BY a.id, a.category)
GROUP BY category;

-- q5 finds the auctions with the most bids in a sliding window.
WITH counts AS (
  SELECT auction, window_start, window_end, COUNT(*) AS bids
  FROM HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
  GROUP BY auction, window_start, window_end)
SELECT auction, bids FROM counts c
JOIN (
  SELECT window_start, window_end, MAX(bids) AS most FROM counts GROUP BY window_start, window_end) m
ON c.window_start = m.window_start AND c.window_end = m.window_end AND c.bids >= m.most;

-- q7 finds the highest bids of each window.
SELECT b.auction, b.price, b.bidder, b.ts, b.extra FROM bid b JOIN (
  SELECT MAX(price) AS price, window_start, window_end
  FROM TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND)
  GROUP BY window_start, window_end) w
ON b.price = w.price AND b.ts >= w.window_start AND b.ts < w.window_end;

-- q8 finds people who sell in the window in which they joined.
SELECT p.id, p.name, p.window_start AS joined FROM (
  SELECT id, name, window_start, window_end
  FROM TUMBLE(TABLE person, DESCRIPTOR(ts), INTERVAL '10' SECOND)
  GROUP BY id, name, window_start, window_end) p
JOIN (
  SELECT seller, window_start, window_end
  FROM TUMBLE(TABLE auction, DESCRIPTOR(ts), INTERVAL '10' SECOND)
  GROUP BY seller, window_start, window_end) a
ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end;

-- q9 finds each auction's winning bid. Flink 2.1 plans inserts, but gives upserts by the first column.
SELECT * FROM (
  SELECT a.*, b.bidder, b.price, b.ts AS bid_ts, b.extra AS bid_extra,
    ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ts, b.extra) AS place
  FROM auction a JOIN bid b ON a.id = b.auction AND b.ts BETWEEN a.ts AND a.expires)
WHERE place = 1;

-- q10 labels bids by day and minute.
SELECT auction, bidder, price, ts, extra, DATE_FORMAT(ts, 'yyyy-MM-dd') AS bid_day,
  DATE_FORMAT(ts, 'HH:mm') AS bid_minute
FROM bid;

-- q11 counts the bids of each user's sessions.
SELECT bidder, COUNT(*) AS bids, window_start AS first_ts, window_end AS last_ts
FROM SESSION(TABLE bid PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '10' SECOND)
GROUP BY bidder, window_start, window_end;

-- q14 computes on some bids.
SELECT auction, bidder, 0.908 * price AS price,
  CASE WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'day' WHEN HOUR(ts) IN (7, 19) THEN 'between' ELSE 'night'
    END AS time_of_day,
  ts, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS letters
FROM bid WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000;

-- q15 reports on each day.
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd') AS bid_day,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS cheap_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS dear_bids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS cheap_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS dear_bidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS cheap_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS dear_auctions
FROM bid GROUP BY DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q16 reports on each channel.
SELECT channel, DATE_FORMAT(ts, 'yyyy-MM-dd') AS bid_day, MAX(DATE_FORMAT(ts, 'HH:mm')) AS latest,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS cheap_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS dear_bids,
  COUNT(DISTINCT bidder) AS bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS cheap_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS dear_bidders,
  COUNT(DISTINCT auction) AS auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS cheap_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS dear_auctions
FROM bid GROUP BY channel, DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q17 reports on each auction.
SELECT auction, DATE_FORMAT(ts, 'yyyy-MM-dd') AS bid_day,
  COUNT(*) AS bids,
  COUNT(*) FILTER (WHERE price < 10000) AS cheap_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middling_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS dear_bids,
  MIN(price) AS lowest, MAX(price) AS highest, AVG(price) AS mean, SUM(price) AS total
FROM bid GROUP BY auction, DATE_FORMAT(ts, 'yyyy-MM-dd');

-- q18 finds each bidder's last bid on each auction.
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS place FROM bid)
WHERE place = 1;

-- q19 finds each auction's ten highest bids.
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, extra) AS place FROM bid)
WHERE place <= 10;

-- q20 adds its auction to each bid in one category.
SELECT b.*, a.item, a.description, a.opening, a.reserve, a.ts AS auction_ts, a.expires, a.seller,
  a.category, a.extra AS auction_extra
FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10;

-- q21 adds the channel's number.
SELECT * FROM (
  SELECT auction, bidder, price, channel,
    CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2'
      WHEN 'baidu' THEN '3' ELSE REGEXP_EXTRACT(url, '&channel_id=([^&]*)', 1) END AS channel_id
  FROM bid)
WHERE channel_id IS NOT NULL;

-- q22 splits the address into its folders.
SELECT auction, bidder, price, channel, SPLIT_INDEX(url, '/', 3) AS first_folder,
  SPLIT_INDEX(url, '/', 4) AS second_folder, SPLIT_INDEX(url, '/', 5) AS third_folder
FROM bid;
