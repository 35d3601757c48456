-- A set that is listed twice gives its rows twice, and GROUP_ID tells them apart.
-- compare: final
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
SELECT region, GROUP_ID() AS repetition, COUNT(*) AS n
FROM orders GROUP BY GROUPING SETS ((region), (), (region));
