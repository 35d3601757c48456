-- A variance is computed in DOUBLE, and cast back to the type of AVG.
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
SELECT region, VARIANCE(amount) AS a, STDDEV(amount) AS b, VAR_POP(CAST(qty AS DOUBLE) / 3) AS c,
  STDDEV_POP(CAST(qty AS FLOAT)) AS d, VAR_SAMP(CAST(qty AS TINYINT)) AS e,
  VAR_POP(DISTINCT qty) AS f, STDDEV_SAMP(qty) FILTER (WHERE id > 2) AS g
FROM orders GROUP BY region;
