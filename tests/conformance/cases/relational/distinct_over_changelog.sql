-- A distinct row is deleted with its last copy.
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

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT DISTINCT branch, balance > 100 AS is_large FROM accounts;
