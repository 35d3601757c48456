-- Over no rows, only the JSON aggregates and $SUM0 have a value.
SET 'execution.runtime-mode' = 'batch';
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
SELECT LISTAGG(item) AS a, ARRAY_AGG(qty) AS b, FIRST_VALUE(qty) AS c, JSON_ARRAYAGG(qty) AS d,
  JSON_OBJECTAGG(KEY item VALUE qty) AS e, VAR_POP(qty) AS f, PERCENTILE(qty, 0.5) AS g,
  `$SUM0`(amount) AS h, SINGLE_VALUE(item) AS i
FROM orders WHERE qty > 100;
