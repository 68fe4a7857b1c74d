-- Joins written in a poor order, which the rerun under the default planner changes.
CREATE TABLE sale USING iceberg AS
SELECT id, nullif(id % 53, 5) shop, int(id % 211) buyer, id % 7 day FROM range(3000);
CREATE TABLE shop USING iceberg PARTITIONED BY (kind) AS
SELECT id % 50 id, nullif(id % 10, 7) town, string(id % 3) kind FROM range(55);
CREATE TABLE buyer USING iceberg AS
SELECT id, id % 10 town, id % 90 age, string(id % 3) kind FROM range(200);
CREATE TABLE town USING iceberg AS SELECT id, concat('town ', id) name FROM range(10);

-- Columns keep their order, and repeated and null keys their effect.
SELECT * FROM sale JOIN shop ON sale.shop = shop.id JOIN town ON shop.town = town.id
WHERE name = 'town 3';

-- A cycle, a key that is cast, and a condition on two tables that are joined last.
SELECT name, count(*), sum(day) FROM shop JOIN buyer ON shop.town = buyer.town
JOIN sale ON sale.shop = shop.id AND sale.buyer = buyer.id JOIN town ON town.id = shop.town
WHERE age < 40 AND (day > 3 OR name = 'town 1') GROUP BY name;

-- Inner joins on both sides of an outer one.
SELECT l.id, r.id FROM (
  SELECT sale.* FROM sale JOIN shop ON sale.shop = shop.id JOIN town ON shop.town = town.id
  WHERE town.id = 2) l
LEFT JOIN (
  SELECT sale.* FROM sale JOIN buyer ON sale.buyer = buyer.id JOIN town ON buyer.town = town.id
  WHERE town.id = 4) r ON l.id = r.id;

-- One table twice, and an aggregate as an input.
SELECT a.id, b.total FROM sale a JOIN (SELECT buyer, sum(day) total FROM sale GROUP BY buyer) b
ON a.buyer = b.buyer JOIN shop ON a.shop = shop.id JOIN town ON shop.town = town.id
WHERE town.id = 1 AND shop.kind = '1';

-- In a subquery that refers to the outer row.
SELECT id FROM buyer b WHERE EXISTS (
  SELECT 1 FROM sale JOIN shop ON sale.shop = shop.id JOIN town ON shop.town = town.id
  WHERE name = 'town 3' AND sale.buyer = b.id AND day = 2);
