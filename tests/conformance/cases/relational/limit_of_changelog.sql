-- LIMIT alone over a changelog keeps the oldest rows that are left.
CREATE TABLE accounts (
  id INT, holder STRING, branch STRING, balance INT
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id, branch FROM accounts WHERE id + 1 > 0 LIMIT 3;
