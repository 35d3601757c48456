-- The updates of an outer side come out as deletions and insertions.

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

CREATE TABLE departments (
  id INT,
  name STRING,
  city STRING,
  budget INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_departments.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT a.holder, a.balance, d.name
FROM accounts AS a LEFT JOIN departments AS d ON a.branch = d.name;
