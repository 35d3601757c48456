-- BETWEEN keeps the middle ranks, which shift when a row above them goes.
CREATE TABLE accounts (
  id INT, holder STRING, branch STRING, balance INT
) WITH (
  'connector' = 'filesystem', 'path' = 'data/r_accounts_changes.jsonl',
  'format' = 'debezium-json'
);
CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT id, balance, place FROM (
  SELECT *, ROW_NUMBER() OVER (ORDER BY balance DESC NULLS FIRST) AS place FROM accounts
) WHERE place BETWEEN 2 AND 4;
