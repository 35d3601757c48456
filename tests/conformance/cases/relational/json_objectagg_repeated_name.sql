-- A name may come only once in a group.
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
SELECT JSON_OBJECTAGG(KEY item VALUE qty) AS quantities FROM orders WHERE id < 4;
