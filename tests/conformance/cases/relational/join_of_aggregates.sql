-- Both sides update, and so does the aggregate above them.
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
SELECT b.town, SUM(t.total) AS total, COUNT(t.branch) AS branches
FROM (SELECT branch, SUM(balance) AS total FROM accounts GROUP BY branch) AS t
RIGHT JOIN branches AS b ON t.branch = b.code
GROUP BY b.town;
