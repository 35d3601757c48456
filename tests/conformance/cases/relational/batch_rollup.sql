-- In batch mode each set has only its final rows.
-- compare: unordered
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
SELECT region, GROUPING(region) AS is_total, APPROX_COUNT_DISTINCT(qty) AS quantities,
  AVG(amount) AS mean, STDDEV_POP(amount) AS deviation
FROM orders GROUP BY ROLLUP (region);
