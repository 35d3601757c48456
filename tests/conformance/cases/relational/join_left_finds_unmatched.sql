-- A filter for the padding stays above the join, and a condition on the left side stays in it.
-- compare: final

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

CREATE TABLE branches (
  code STRING,
  town STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_branches_changes.jsonl',
  'format' = 'debezium-json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT a.holder, a.balance
FROM accounts AS a LEFT JOIN branches AS b ON a.branch = b.code AND a.balance > 50
WHERE b.code IS NULL;
