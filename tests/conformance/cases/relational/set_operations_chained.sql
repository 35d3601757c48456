-- INTERSECT binds more tightly, and EXCEPT goes from left to right.
-- compare: final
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

CREATE TABLE accounts (
  id INT,
  holder STRING,
  branch STRING,
  balance INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE employees (
  id INT,
  name STRING,
  dept_id INT,
  title STRING,
  salary INT,
  manager_id INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_employees.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE morning (
  bird STRING,
  flock INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_morning.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id FROM employees EXCEPT SELECT id FROM accounts INTERSECT SELECT qty FROM orders
EXCEPT SELECT CAST(flock AS BIGINT) * 4 FROM morning;
