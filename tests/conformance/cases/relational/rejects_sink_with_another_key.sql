CREATE TABLE orders (id INT, customer STRING, qty INT) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_orders.jsonl', 'format' = 'json'
);
CREATE TABLE latest (customer STRING, n BIGINT, PRIMARY KEY (n) NOT ENFORCED) WITH ('connector' = 'print');
INSERT INTO latest SELECT customer, COUNT(*) FROM orders GROUP BY customer;
