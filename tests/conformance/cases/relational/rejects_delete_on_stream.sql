CREATE TABLE orders (id INT, customer STRING, qty INT) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_orders.jsonl', 'format' = 'json'
);
DELETE FROM orders WHERE qty > 2;
