-- NULL is left out of an array and kept in an object, unless the call says otherwise.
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
SELECT customer, JSON_ARRAYAGG(qty) AS a, JSON_ARRAYAGG(item NULL ON NULL) AS b,
  JSON_ARRAYAGG(JSON_OBJECT('n' VALUE qty)) AS c,
  JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE amount) AS d,
  JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE qty ABSENT ON NULL) AS e
FROM orders GROUP BY customer;
