-- The bound of a rank may stand above a UNION ALL.
-- compare: final

CREATE TABLE scores (
  game STRING, player STRING, points INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_scores.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE orders (
  id BIGINT NOT NULL, customer STRING, region STRING, item STRING, qty INT, amount DECIMAL(10, 2)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_orders.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT * FROM (
  SELECT player, ROW_NUMBER() OVER (PARTITION BY game ORDER BY points DESC) AS r FROM scores
  UNION ALL
  SELECT customer, ROW_NUMBER() OVER (PARTITION BY region ORDER BY qty DESC) FROM orders
) WHERE r <= 2;
