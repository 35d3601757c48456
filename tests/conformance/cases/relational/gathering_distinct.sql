-- ARRAY_AGG keeps one NULL among its distinct values.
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
SELECT customer, ARRAY_AGG(DISTINCT qty) AS a, ARRAY_AGG(DISTINCT item IGNORE NULLS) AS b,
  ARRAY_AGG(qty) FILTER (WHERE id > 3) AS c, LAST_VALUE(DISTINCT region) AS d,
  LISTAGG(CASE WHEN id < 4 THEN '' ELSE item END, '; ') AS e, `$SUM0`(qty) FILTER (WHERE id > 7) AS f
FROM orders GROUP BY customer;
