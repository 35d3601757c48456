-- A sink whose key is that of the query gets its changes as they are.
CREATE TABLE orders (id INT, customer STRING, qty INT) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_orders.jsonl', 'format' = 'json'
);
CREATE TABLE latest (customer STRING, n BIGINT, PRIMARY KEY (customer) NOT ENFORCED) WITH ('connector' = 'print');
INSERT INTO latest SELECT customer, SUM(qty) FROM orders WHERE customer IS NOT NULL GROUP BY customer;
