-- Each FILTER sees a distinct value come and go by itself.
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
SELECT branch, COUNT(DISTINCT balance) AS kinds,
  COUNT(DISTINCT balance) FILTER (WHERE id < 4) AS early_kinds,
  SUM(DISTINCT balance) FILTER (WHERE id > 2) AS late_sum,
  AVG(DISTINCT balance) AS mean, MAX(DISTINCT holder) FILTER (WHERE balance > 90) AS rich
FROM accounts GROUP BY branch;
