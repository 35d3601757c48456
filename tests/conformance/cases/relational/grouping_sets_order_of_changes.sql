-- Sets multiply, and each row visits them from the finest to the coarsest.
CREATE TABLE orders (
  id INT,
  customer STRING,
  region STRING,
  item STRING,
  qty INT,
  amount DECIMAL(8, 2)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_orders.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT region, customer, item, GROUPING(item, region) AS mask, MAX(item) AS last_item, COUNT(*) AS n
FROM orders WHERE id < 6
GROUP BY GROUPING SETS ((), (region)), ROLLUP ((customer, item));
