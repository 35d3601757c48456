-- Retractions round as they do in Flink.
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
SELECT branch, VAR_POP(balance) AS whole, STDDEV_SAMP(CAST(balance AS DOUBLE)) AS deviation
FROM accounts GROUP BY branch;
