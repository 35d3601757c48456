-- Subtotals follow deletions, and HAVING can ask for the set.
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
SELECT UPPER(branch) AS branch, id % 2 AS parity, SUM(balance) AS total, MIN(balance) AS lowest
FROM accounts GROUP BY ROLLUP (UPPER(branch), id % 2)
HAVING GROUPING(id % 2) = 1 OR COUNT(*) > 1;
