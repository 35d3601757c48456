-- PERCENTILE interpolates, takes an array or a frequency, and follows deletions.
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
SELECT branch, PERCENTILE(balance, 0.3) AS low, PERCENTILE(balance, ARRAY[1.0, 0.25, 0.5]) AS several,
  PERCENTILE(balance / 7.0, 0.5, id - 2) AS weighted
FROM accounts GROUP BY branch;
