-- Both JSON aggregates take retractions.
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
SELECT branch, JSON_OBJECTAGG(KEY holder VALUE balance) AS balances, JSON_ARRAYAGG(id) AS ids
FROM accounts GROUP BY branch;
